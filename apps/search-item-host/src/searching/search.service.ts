import { Inject, Injectable } from '@nestjs/common';
import type { Caller } from '@waypost/auth';
import { FairSlots } from '@waypost/concurrency';
import { SETTINGS } from '@waypost/service';
import { IndexTypes } from '../index-types/index-types.js';
import { IndexesRepository } from '../indexing/indexes.repository.js';
import { aliasOf } from '../indexing/wanted-index.js';
import { problem } from '../problems.js';
import type { Settings } from '../settings.js';
import { cursorOf } from './cursor.js';
import { faultOfOrigin } from './origin-mapping.js';
import { scopeOf, searcherOf, type Scope } from './scope.js';
import { SearchClient, type AliasedIndex, type Hits } from './search-client.js';
import { searchQuery } from './search-query.js';
import { MOST_ITEMS, type SearchInput, type SearchPage } from './search.requests.js';

const SEARCHES_AT_ONCE = 8;
const SEARCHES_OF_A_CALLER = 4;
const ATTEMPTS = 3;
const PAGE_BYTES = 5_000_000;

@Injectable()
export class SearchService {
  private readonly settings: Settings['searchitem'];
  private readonly searches: FairSlots;
  /** For each alias, the index that it was last seen on. */
  private readonly indexByAlias = new Map<string, AliasedIndex>();

  constructor(
    @Inject(SETTINGS) { searchitem }: Settings,
    @Inject(SearchClient) private readonly client: SearchClient | null,
    private readonly indexTypes: IndexTypes,
    private readonly indexes: IndexesRepository,
  ) {
    this.settings = searchitem;
    const longestWaitMs = searchitem.search.timeout;
    this.searches = new FairSlots(SEARCHES_AT_ONCE, { each: SEARCHES_OF_A_CALLER, longestWaitMs });
  }

  search(caller: Caller, { type, q, size, after }: SearchInput): Promise<SearchPage> {
    const [scope, { client }] = [scopeOf(caller, this.settings.search.tenantClaim), this];
    if (!client) throw problem('INDEXING_OFF');
    const alias = aliasOf(this.indexTypes.known(type), this.settings.opensearch.indexPrefix);
    const query = searchQuery(scope, q, after);
    return this.searches.run(searcherOf(caller), async () => {
      for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
        const checked = await this.check(client, alias, scope, this.indexByAlias.get(alias));
        const { hits, total, limit, indexes } = await fetchPage(client, alias, query, Math.min(size, MOST_ITEMS)).catch(
          (error: unknown) => {
            // The cause may be another mapping, which the next search then finds.
            this.indexByAlias.delete(alias);
            throw error;
          },
        );
        if (indexes.every((name) => name === checked.name)) {
          const last = hits.length > limit ? hits[limit - 1] : undefined;
          const items = hits.slice(0, limit).map(({ _source: item }) => item);
          return { items, total: total.value, next: last && cursorOf(last.sort) };
        }
        // The alias has moved, or has got a second index, whose mapping may not keep the owners apart.
        this.indexByAlias.delete(alias);
      }
      throw problem('SEARCH_UNAVAILABLE', "This type's alias keeps moving.");
    });
  }

  /** Gives the alias's index if the scope's filter is exact in it. Only a `known` index that passes saves asking. */
  private async check(client: SearchClient, alias: string, scope: Scope, known?: AliasedIndex): Promise<AliasedIndex> {
    if (known && !faultOfOrigin(known.origin, scope)) return known;
    this.indexByAlias.delete(alias);
    const [index, another] = await client.indexesOf(alias);
    if (!index || another || !(await this.indexes.isOwn(index.name)))
      throw problem('NOT_SEARCHABLE', "This type's alias is on an index that the host did not make.");
    this.indexByAlias.set(alias, index);
    const fault = faultOfOrigin(index.origin, scope);
    if (fault) throw problem('NOT_SEARCHABLE', `The mapping of this type's index must have ${fault}.`);
    return index;
  }
}

/** Asks for one hit more than the page's `limit`, to see whether another page follows. Large items make the page shorter. */
async function fetchPage(
  client: SearchClient,
  alias: string,
  query: object,
  limit: number,
): Promise<Hits & { limit: number }> {
  const hits = await client.search(alias, { ...query, size: limit + 1 }, limit > 1 ? PAGE_BYTES : Infinity);
  return hits ? { ...hits, limit } : fetchPage(client, alias, query, Math.ceil(limit / 4));
}
