export {
  SearchItemsBadInputException,
  SearchItemsException,
  UnknownIndexTypeException,
  UnsupportedIndexMajorVersionException,
} from './exceptions.js';
export { SEARCH_ITEMS_PATHS } from './openapi.js';
export type { SearchItemsAsyncOptions, SearchItemsOptions, SearchItemsSettings } from './options.js';
export { SearchItemsController } from './search-items.controller.js';
export { SearchItemsModule } from './search-items.module.js';
export type { SearchItemRequest, SearchItemsProvider } from './search-items.provider.js';
