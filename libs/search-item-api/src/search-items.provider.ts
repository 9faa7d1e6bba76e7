import type { SearchItemContainer } from '@waypost/search-item-model';

export interface SearchItemRequest {
  /** The origin type of the index. */
  indexType: string;
  originId: string;
  /** The provider may give the object as it was at this version. */
  originVersion?: string;
  /** The provider must build the current object for this major version. It never comes with `originVersion`. */
  indexMajorVersion?: number;
}

type Found = SearchItemContainer | undefined | null;

/** The one thing that an application writes in order to host the endpoint. */
export interface SearchItemsProvider {
  /** Gives nothing for an unknown object, and throws a `SearchItemsException` for a request that it cannot serve. */
  findSearchItem(request: SearchItemRequest): Found | Promise<Found>;

  /** Gets the platform's response and the size of the item, such as to count it against a limit. It may throw to refuse. */
  beforeSending?(response: unknown, bytes: number): void;
}
