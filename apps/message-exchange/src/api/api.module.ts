import { Module } from '@nestjs/common';
import { AuditModule } from '../audit/audit.module.js';
import { Notary } from '../evidence/notary.js';
import { InboundModule } from '../inbound/inbound.module.js';
import { MessagesModule } from '../messages/messages.module.js';
import { OutboundModule } from '../outbound/outbound.module.js';
import { PartnersModule } from '../partners/partners.module.js';
import { Restoration } from '../restoring/restoration.js';
import { TrackingModule } from '../tracking/tracking.module.js';
import { Pages } from './listing/pages.js';
import { Polls } from './listing/polls.js';
import { Documents } from './tracking/documents.js';
import { StatusPages } from './tracking/status-pages.js';
import { Downloads } from './transfer/downloads.js';
import { Uploads } from './transfer/uploads.js';

/** What the three APIs have in common. */
@Module({
  imports: [InboundModule, OutboundModule, MessagesModule, TrackingModule, PartnersModule, AuditModule],
  providers: [Uploads, Downloads, Polls, Pages, StatusPages, Documents, Notary, Restoration],
  exports: [
    Uploads,
    Downloads,
    Polls,
    Pages,
    StatusPages,
    Documents,
    Notary,
    Restoration,
    InboundModule,
    OutboundModule,
    TrackingModule,
    PartnersModule,
    AuditModule,
  ],
})
export class ApiModule {}
