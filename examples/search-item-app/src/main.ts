import 'reflect-metadata';
import { Module, UseGuards } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { SearchItemsModule } from '@waypost/search-item-api';
import { ApiKeyGuard } from './api-key.guard.js';
import { BooksProvider } from './books.provider.js';

@Module({
  imports: [
    SearchItemsModule.register({
      systemName: 'library',
      provider: BooksProvider,
      decorators: [UseGuards(ApiKeyGuard)],
    }),
  ],
})
class AppModule {}

void NestFactory.create(AppModule).then((app) => app.listen(process.env.PORT ?? 3000, '127.0.0.1'));
