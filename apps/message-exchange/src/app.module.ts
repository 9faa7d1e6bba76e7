import { Module, type DynamicModule } from '@nestjs/common';
import { BearerAuthModule } from '@waypost/auth';
import { DatabaseModule } from '@waypost/database';
import { InternalTrackingModule, InternalV3Module } from './api/internal/internal-v3.module.js';
import {
  PartnerTrackingModule,
  PartnerUploadsModule,
  PartnerV3Module,
  PartnerV4Module,
} from './api/partner/partner-api.modules.js';
import { AuditEntity } from './audit/audit.entity.js';
import { ConsoleModule } from './console/console.module.js';
import { EventsModule } from './events/events.module.js';
import { MemoryModule } from './memory.module.js';
import { MESSAGE_ENTITIES } from './messages/store/tables/message.entities.js';
import { Relay } from './messages/store/tables/relay.entity.js';
import { TRACKING_ENTITIES } from './messages/store/tables/tracking.entities.js';
import { UploadEntity, UploadPartEntity } from './messages/store/tables/upload.entities.js';
import { MIGRATIONS } from './migrations/index.js';
import { PartnerEntity } from './partners/partner.entity.js';
import { LoosePayload } from './payloads/loose-payload.entity.js';
import { RetentionModule } from './retention/retention.module.js';
import type { Settings } from './settings.js';

export const ENTITIES = [
  ...MESSAGE_ENTITIES,
  ...TRACKING_ENTITIES,
  UploadEntity,
  UploadPartEntity,
  PartnerEntity,
  AuditEntity,
  Relay,
  LoosePayload,
];

/** Three APIs on one store of messages, and the work in the background. Express tries the busiest routes first. */
@Module({
  imports: [
    PartnerV4Module,
    InternalV3Module,
    PartnerV3Module,
    PartnerTrackingModule,
    PartnerUploadsModule,
    InternalTrackingModule,
    EventsModule,
    RetentionModule,
    MemoryModule,
  ],
})
export class AppModule {
  static forRoot({ datasource, security, messageexchange }: Settings): DynamicModule {
    const database = DatabaseModule.forRoot(datasource, { entities: ENTITIES, migrations: MIGRATIONS, session: true });
    const tokens = BearerAuthModule.forRoot(security.oauth2.resourceserver);
    return {
      module: AppModule,
      imports: [database, tokens, ...(messageexchange.console.clientId ? [ConsoleModule] : [])],
    };
  }
}
