/** The business object that a search item stands for. Its field names are those on the wire. */
export interface SearchItemOrigin {
  id: string;
  version: string;
  /** The business partner that the object belongs to. */
  bp_id?: string | null;
  tenant?: string | null;
  /** A `Date`, or ISO 8601 text in UTC. */
  created: Date | string;
  /** A `Date`, or ISO 8601 text in UTC. */
  modified: Date | string;
  reference?: Record<string, string> | null;
}

export interface SearchItem<Data extends object = object> {
  origin: SearchItemOrigin;
  /** What is indexed: JSON values and dates, under snake_case names at every level. */
  data: Data;
}

/** A search item, and the version of the index that it was built for. */
export interface SearchItemContainer<Data extends object = object> {
  indexMajorVersion: number;
  indexMinorVersion: number;
  searchItem: SearchItem<Data>;
}
