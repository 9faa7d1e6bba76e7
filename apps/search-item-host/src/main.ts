import { BearerAuthModule } from '@waypost/auth';
import { DatabaseModule } from '@waypost/database';
import { serveApiGroups } from '@waypost/openapi';
import { jsonHttp, runService } from '@waypost/service';
import { CreateObjects1798156800000 } from './migrations/1798156800000-create-objects.js';
import { BusinessObjectEntity, ObjectVersionEntity } from './objects/object.entities.js';
import { ObjectsModule } from './objects/objects.module.js';
import { ReceivedMessagesModule } from './received-messages/received-messages.module.js';
import { describeSearchItems, hostedSearchItems } from './search-items/hosted-search-items.js';
import { hostSettings } from './settings.js';

await runService({
  name: 'search-item-host',
  settings: hostSettings,
  modules: (settings) => [
    hostedSearchItems(settings),
    ObjectsModule,
    ReceivedMessagesModule,
    BearerAuthModule.forRoot(settings.security.oauth2.resourceserver),
    DatabaseModule.forRoot(settings.datasource, {
      entities: [BusinessObjectEntity, ObjectVersionEntity],
      migrations: [CreateObjects1798156800000],
    }),
  ],
  http: jsonHttp,
  prepare: (app) =>
    serveApiGroups(app, [
      {
        name: 'search-items',
        title: 'Search item host',
        description: 'Owning applications store business objects, and index writers fetch their search representation.',
        version: '1',
        authentication: 'bearer',
        modules: [ObjectsModule],
        complete: describeSearchItems,
      },
    ]),
});
