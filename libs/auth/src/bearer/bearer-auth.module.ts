import { Module, type DynamicModule } from '@nestjs/common';
import type { ResourceServerSettings } from './bearer-settings.js';
import { BearerStrategy } from './bearer.strategy.js';

@Module({})
export class BearerAuthModule {
  static forRoot(settings: ResourceServerSettings): DynamicModule {
    return {
      module: BearerAuthModule,
      providers: [{ provide: BearerStrategy, useFactory: () => new BearerStrategy(settings) }],
    };
  }
}
