import { Module } from '@nestjs/common';
import { PayloadsModule } from '../payloads/payloads.module.js';
import { Arrivals } from './arrivals.js';
import { FeedRepository } from './feed.repository.js';
import { InboundRepository } from './inbound.repository.js';
import { InboundService } from './inbound.service.js';
import { Intake } from './intake.js';
import { OutboundRepository } from './outbound.repository.js';
import { OutboundService } from './outbound.service.js';
import { PollRepository } from './poll.repository.js';
import { WaitingRoom } from './waiting-room.js';

const shared = [InboundService, OutboundService, Arrivals, FeedRepository, InboundRepository];

@Module({
  imports: [PayloadsModule],
  providers: [...shared, Intake, OutboundRepository, PollRepository, WaitingRoom],
  exports: shared,
})
export class MailboxModule {}
