import { Module, type DynamicModule } from '@nestjs/common';
import { OPTIONS, PROVIDER, type SearchItemsOptions } from './options.js';
import { SearchItemsController } from './search-items.controller.js';

@Module({})
export class SearchItemsModule {
  /** Adds `GET /index-api/searchitems`, and nothing else. */
  static register(options: SearchItemsOptions): DynamicModule {
    // A subclass, so that one application's decorators do not stick to the exported controller.
    class HostedSearchItemsController extends SearchItemsController {}
    for (const decorate of options.decorators ?? []) decorate(HostedSearchItemsController);
    return {
      module: SearchItemsModule,
      imports: options.imports,
      controllers: [HostedSearchItemsController],
      providers: [
        { provide: OPTIONS, useValue: options },
        { provide: PROVIDER, useClass: options.provider },
      ],
    };
  }
}
