export type { SearchItem, SearchItemContainer, SearchItemOrigin } from './search-item.js';
export { isSnakeCase } from './snake-case.js';
