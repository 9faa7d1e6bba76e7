import { Module } from '@nestjs/common';
import { AuditModule } from '../audit/audit.module.js';
import { MessagesModule } from '../messages/messages.module.js';
import { PartnersModule } from '../partners/partners.module.js';
import { TeamsModule } from '../teams/teams.module.js';
import { TrackingModule } from '../tracking/tracking.module.js';
import { WaitingModule } from '../waiting/waiting.module.js';
import { OutboundService } from './outbound.service.js';
import { Redeliveries } from './redeliveries.js';

@Module({
  imports: [PartnersModule, MessagesModule, WaitingModule, TeamsModule, TrackingModule, AuditModule],
  providers: [OutboundService, Redeliveries],
  exports: [OutboundService, Redeliveries],
})
export class OutboundModule {}
