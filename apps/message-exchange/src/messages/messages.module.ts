import { Module } from '@nestjs/common';
import { PayloadsModule } from '../payloads/payloads.module.js';
import { Intake } from './intake.js';
import { DeliveryRepository } from './store/delivery/delivery.repository.js';
import { LookUpRepository } from './store/delivery/look-up.repository.js';
import { RemovalRepository } from './store/delivery/removal.repository.js';
import { ScanRepository } from './store/delivery/scan.repository.js';
import { ArrivalRepository } from './store/listing/arrival.repository.js';
import { FeedRepository } from './store/listing/feed.repository.js';
import { PollRepository } from './store/listing/poll.repository.js';
import { PositionRepository } from './store/listing/position.repository.js';
import { StatusChangeOutbox } from './store/outboxes/status-change.outbox.js';
import { ExpiryRepository } from './store/retention/expiry.repository.js';
import { ExtensionRepository } from './store/retention/extension.repository.js';
import { StatusRepository } from './store/searching/status.repository.js';
import { InboundRepository } from './store/storing/inbound.repository.js';
import { OutboundRepository } from './store/storing/outbound.repository.js';
import { UploadRepository } from './store/storing/upload.repository.js';
import { PoolShares } from './store/tables/pool-shares.js';

const providers = [
  ...[Intake, InboundRepository, OutboundRepository, PollRepository, FeedRepository],
  ...[ArrivalRepository, ScanRepository, ExpiryRepository],
  ...[StatusRepository, DeliveryRepository, RemovalRepository, StatusChangeOutbox],
  ...[LookUpRepository, ExtensionRepository, UploadRepository, PositionRepository, PoolShares],
];

@Module({ imports: [PayloadsModule], providers, exports: [...providers, PayloadsModule] })
export class MessagesModule {}
