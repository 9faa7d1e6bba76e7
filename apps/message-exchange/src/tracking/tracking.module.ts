import { Module } from '@nestjs/common';
import { MessagesModule } from '../messages/messages.module.js';
import { WaitingModule } from '../waiting/waiting.module.js';
import { DailyCounts } from './daily-counts.js';
import { Deliveries } from './deliveries.js';
import { Removals } from './removals.js';
import { StatusChanges } from './status-changes.js';
import { Statuses } from './statuses.js';

@Module({
  imports: [MessagesModule, WaitingModule],
  providers: [DailyCounts, Deliveries, Removals, StatusChanges, Statuses],
  exports: [DailyCounts, Deliveries, Removals, StatusChanges, Statuses],
})
export class TrackingModule {}
