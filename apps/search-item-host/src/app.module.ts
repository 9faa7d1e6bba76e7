import { Module, type DynamicModule } from '@nestjs/common';
import { BearerAuthModule } from '@waypost/auth';
import { DatabaseModule } from '@waypost/database';
import { JsonTrafficModule } from '@waypost/service';
import { ChangesModule } from './changes/changes.module.js';
import { FailedDocument, SearchIndex } from './indexing/index.entities.js';
import { IndexingModule } from './indexing/indexing.module.js';
import { MIGRATIONS } from './migrations/index.js';
import { BusinessObjectEntity } from './objects/object.entities.js';
import { ObjectsModule } from './objects/objects.module.js';
import { ReceivedMessagesModule } from './received-messages/received-messages.module.js';
import { hostedSearchItems } from './search-items/hosted-search-items.js';
import { SearchingModule } from './searching/searching.module.js';
import type { Settings } from './settings.js';

/** Objects come from applications and from the exchange's events, and leave as search items, as changes and through searches. */
@Module({ imports: [ObjectsModule, ReceivedMessagesModule, ChangesModule, SearchingModule, JsonTrafficModule] })
export class AppModule {
  static forRoot(settings: Settings): DynamicModule {
    const { opensearch } = settings.searchitem;
    const database = DatabaseModule.forRoot(settings.datasource, {
      entities: [BusinessObjectEntity, SearchIndex, FailedDocument],
      migrations: MIGRATIONS,
      session: opensearch.url !== undefined,
    });
    const tokens = BearerAuthModule.forRoot(settings.security.oauth2.resourceserver);
    return {
      module: AppModule,
      imports: [hostedSearchItems(settings), IndexingModule.forRoot(opensearch), database, tokens],
    };
  }
}
