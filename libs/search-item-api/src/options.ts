import type { ModuleMetadata, Type } from '@nestjs/common';
import type { SearchItemsProvider } from './search-items.provider.js';

export const OPTIONS = Symbol('search items options');
export const PROVIDER = Symbol('search items provider');

export interface SearchItemsOptions {
  /** The start of the role `<system>_@searchitem_#read`. The role `searchitem:read` counts too. */
  systemName: string;
  /** Nest creates it, with dependencies from `imports` and from global modules. */
  provider: Type<SearchItemsProvider>;
  imports?: ModuleMetadata['imports'];
  /** Applied to the controller, such as `UseGuards(AuthGuard('jwt'))`. Global guards apply without this. */
  decorators?: ClassDecorator[];
  /** The caller's roles, or nothing if there is no authenticated caller. By default `request.user.userroles`. */
  rolesOf?(request: unknown): readonly string[] | undefined;
  /** The longest value of a query parameter, in UTF-8 bytes. 1,024 by default. */
  maxValueBytes?: number;
}
