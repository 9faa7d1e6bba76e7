import { Module, type DynamicModule } from '@nestjs/common';
import { Shutdown } from '@waypost/concurrency';
import { ChangesModule } from '../changes/changes.module.js';
import { ObjectsModule } from '../objects/objects.module.js';
import { AliasMover } from './alias-mover.js';
import { DocumentWriter } from './document-writer.js';
import { DocumentsRepository } from './documents.repository.js';
import { IndexKeeper } from './index-keeper.js';
import { IndexMetrics } from './index-metrics.js';
import { Indexer } from './indexer.js';
import { IndexesController } from './indexes.controller.js';
import { IndexesRepository } from './indexes.repository.js';
import { IndexesService } from './indexes.service.js';
import type { OpenSearchSettings } from './opensearch-settings.js';
import { openClient, OpenSearch } from './opensearch.js';

/** Without a URL there are only the routes, which say that it is off. */
@Module({
  imports: [ObjectsModule, ChangesModule],
  controllers: [IndexesController],
  providers: [IndexesService, IndexesRepository],
})
export class IndexingModule {
  static forRoot(settings: OpenSearchSettings): DynamicModule {
    const client = {
      provide: OpenSearch,
      useFactory: async ({ signal }: Shutdown) => new OpenSearch(await openClient(settings), settings, signal),
      inject: [Shutdown],
    };
    const indexer = [client, DocumentsRepository, DocumentWriter, IndexKeeper, AliasMover, Indexer, IndexMetrics];
    return { module: IndexingModule, providers: settings.url ? indexer : [] };
  }
}
