import { Module, type DynamicModule } from '@nestjs/common';
import { OPTIONS, PROVIDER, type SearchItemsAsyncOptions, type SearchItemsOptions } from './options.js';
import { SearchItemsController } from './search-items.controller.js';

@Module({})
export class SearchItemsModule {
  /** Adds `GET /index-api/searchitems`, and nothing else. */
  static register(options: SearchItemsOptions): DynamicModule {
    return SearchItemsModule.registerAsync({ ...options, useFactory: () => options });
  }

  /** As `register`, with the settings from a factory, which may inject what `imports` and global modules export. */
  static registerAsync(options: SearchItemsAsyncOptions): DynamicModule {
    // A subclass, so that one application's decorators do not stick to the exported controller.
    class HostedSearchItemsController extends SearchItemsController {}
    for (const decorate of options.decorators ?? []) decorate(HostedSearchItemsController);
    return {
      module: SearchItemsModule,
      imports: options.imports,
      controllers: [HostedSearchItemsController],
      providers: [
        { provide: OPTIONS, useFactory: options.useFactory, inject: options.inject },
        { provide: PROVIDER, useClass: options.provider },
      ],
    };
  }
}
