import type { FactoryProvider, ModuleMetadata, Type } from '@nestjs/common';
import type { SearchItemsProvider } from './search-items.provider.js';

export const OPTIONS = Symbol('search items options');
export const PROVIDER = Symbol('search items provider');

/** What may come from the application's configuration. */
export interface SearchItemsSettings {
  /** The start of the role `<system>_@searchitem_#read`. The role `searchitem:read` counts too. */
  systemName: string;
  /** The caller's roles, or nothing if there is no authenticated caller. By default `request.user.userroles`. */
  rolesOf?(request: unknown): readonly string[] | undefined;
  /** The longest value of a query parameter, in UTF-8 bytes. 1,024 by default. */
  maxValueBytes?: number;
}

/** What Nest must know before it creates anything. */
interface SearchItemsWiring {
  /** Nest creates it, with dependencies from `imports` and from global modules. */
  provider: Type<SearchItemsProvider>;
  imports?: ModuleMetadata['imports'];
  /** Applied to the controller, such as `UseGuards(AuthGuard('jwt'))`. Global guards apply without this. */
  decorators?: ClassDecorator[];
}

export interface SearchItemsOptions extends SearchItemsWiring, SearchItemsSettings {}

export interface SearchItemsAsyncOptions
  extends SearchItemsWiring, Pick<FactoryProvider<SearchItemsSettings>, 'useFactory' | 'inject'> {}
