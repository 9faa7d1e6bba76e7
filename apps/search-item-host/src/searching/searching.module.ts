import { Module } from '@nestjs/common';
import { SETTINGS } from '@waypost/service';
import { IndexesRepository } from '../indexing/indexes.repository.js';
import { openClient } from '../indexing/opensearch.js';
import { ObjectsModule } from '../objects/objects.module.js';
import type { Settings } from '../settings.js';
import { SearchClient } from './search-client.js';
import { SearchController } from './search.controller.js';
import { SearchService } from './search.service.js';

/** Without a URL there is no client, and the route says that indexing is off. */
async function searchClient({ searchitem: { opensearch, search } }: Settings): Promise<SearchClient | null> {
  if (!opensearch.url) return null;
  return new SearchClient(await openClient({ ...opensearch, timeout: 2 * search.timeout }), search.timeout);
}

@Module({
  imports: [ObjectsModule],
  controllers: [SearchController],
  providers: [
    SearchService,
    IndexesRepository,
    { provide: SearchClient, useFactory: searchClient, inject: [SETTINGS] },
  ],
})
export class SearchingModule {}
