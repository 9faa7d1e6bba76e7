import { Module, type DynamicModule } from '@nestjs/common';
import { BearerAuthModule } from '@waypost/auth';
import { DatabaseModule } from '@waypost/database';
import { JsonTrafficModule } from '@waypost/service';
import { CreateObjects1798156800000 } from './migrations/1798156800000-create-objects.js';
import { BusinessObjectEntity, ObjectVersionEntity } from './objects/object.entities.js';
import { ObjectsModule } from './objects/objects.module.js';
import { ReceivedMessagesModule } from './received-messages/received-messages.module.js';
import { hostedSearchItems } from './search-items/hosted-search-items.js';
import type { Settings } from './settings.js';

/** Objects come from applications and from the exchange's events, and leave as search items. */
@Module({ imports: [ObjectsModule, ReceivedMessagesModule, JsonTrafficModule] })
export class AppModule {
  static forRoot(settings: Settings): DynamicModule {
    const database = DatabaseModule.forRoot(settings.datasource, {
      entities: [BusinessObjectEntity, ObjectVersionEntity],
      migrations: [CreateObjects1798156800000],
    });
    const tokens = BearerAuthModule.forRoot(settings.security.oauth2.resourceserver);
    return { module: AppModule, imports: [hostedSearchItems(settings), database, tokens] };
  }
}
