import { Module } from '@nestjs/common';
import { MessagesModule } from '../messages/messages.module.js';
import { PartnersModule } from '../partners/partners.module.js';
import { TeamsModule } from '../teams/teams.module.js';
import { WaitingModule } from '../waiting/waiting.module.js';
import { InboundService } from './inbound.service.js';

@Module({
  imports: [PartnersModule, MessagesModule, WaitingModule, TeamsModule],
  providers: [InboundService],
  exports: [InboundService],
})
export class InboundModule {}
