import { Module } from '@nestjs/common';
import { MessagesModule } from '../messages/messages.module.js';
import { TrackingModule } from '../tracking/tracking.module.js';
import { SnapshotAge } from './snapshot-age.js';
import { Sweeper } from './sweeper.js';

@Module({ imports: [TrackingModule, MessagesModule], providers: [Sweeper, SnapshotAge] })
export class RetentionModule {}
