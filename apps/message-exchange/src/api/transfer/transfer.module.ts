import { Module } from '@nestjs/common';
import { InboundModule } from '../../inbound/inbound.module.js';
import { MessagesModule } from '../../messages/messages.module.js';
import { OutboundModule } from '../../outbound/outbound.module.js';
import { PartnersModule } from '../../partners/partners.module.js';
import { TrackingModule } from '../../tracking/tracking.module.js';
import { Documents } from './documents.js';
import { Downloads } from './downloads.js';
import { Pages } from './pages.js';
import { Polls } from './polls.js';
import { Uploads } from './uploads.js';

/** How the three APIs move messages over HTTP. */
@Module({
  imports: [InboundModule, OutboundModule, MessagesModule, TrackingModule, PartnersModule],
  providers: [Uploads, Downloads, Polls, Pages, Documents],
  exports: [Uploads, Downloads, Polls, Pages, Documents, InboundModule, OutboundModule, TrackingModule, PartnersModule],
})
export class TransferModule {}
