import { Module } from '@nestjs/common';
import { PayloadsModule } from '../payloads/payloads.module.js';
import { Intake } from './intake.js';
import { ArrivalRepository } from './store/arrival.repository.js';
import { ExpiryRepository } from './store/expiry.repository.js';
import { FeedRepository } from './store/feed.repository.js';
import { InboundRepository } from './store/inbound.repository.js';
import { OutboundRepository } from './store/outbound.repository.js';
import { PollRepository } from './store/poll.repository.js';
import { ScanRepository } from './store/scan.repository.js';
import { AuditRepository } from './store/audit.repository.js';
import { DeliveryRepository } from './store/delivery.repository.js';
import { PartnerRepository } from './store/partner.repository.js';
import { PoolShares } from './store/pool-shares.js';
import { PositionRepository } from './store/position.repository.js';
import { RemovalRepository } from './store/removal.repository.js';
import { StatusChangeOutbox } from './store/status-change.outbox.js';
import { StatusRepository } from './store/status.repository.js';

const providers = [
  ...[Intake, InboundRepository, OutboundRepository, PollRepository, FeedRepository],
  ...[ArrivalRepository, ScanRepository, ExpiryRepository],
  ...[StatusRepository, DeliveryRepository, RemovalRepository, StatusChangeOutbox],
  ...[PartnerRepository, AuditRepository, PositionRepository, PoolShares],
];

@Module({ imports: [PayloadsModule], providers, exports: [...providers, PayloadsModule] })
export class MessagesModule {}
