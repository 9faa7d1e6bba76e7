import { BearerAuthModule } from '@waypost/auth';
import { DatabaseModule } from '@waypost/database';
import { InputLimits } from '@waypost/http';
import { serveApiGroups } from '@waypost/openapi';
import { runService } from '@waypost/service';
import { apiGroups } from './api-groups.js';
import { exchangeDatabase } from './database.js';
import { EventsModule } from './events/events.module.js';
import { InternalV3Module } from './internal-api/internal-v3.module.js';
import { PartnerV3Module, PartnerV4Module } from './partner-api/partner-api.modules.js';
import { RetentionModule } from './retention/retention.module.js';
import { exchangeSettings } from './settings.js';

await runService({
  name: 'message-exchange',
  settings: exchangeSettings,
  modules: ({ datasource, security }) => [
    PartnerV4Module,
    InternalV3Module,
    PartnerV3Module,
    EventsModule,
    RetentionModule,
    DatabaseModule.forRoot(datasource, exchangeDatabase),
    BearerAuthModule.forRoot(security.oauth2.resourceserver),
  ],
  http: ({ limits, messageexchange }) => ({
    longestRequestMs: messageexchange.limits.maxUploadTime,
    quietReads: true,
    inputLimits: new InputLimits(
      limits.maxValueBytes,
      new Map([['mes-metadata', messageexchange.limits.maxMetadataBytes]]),
    ),
  }),
  prepare: (app, settings) => serveApiGroups(app, apiGroups(settings)),
});
