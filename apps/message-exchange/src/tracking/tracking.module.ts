import { Module } from '@nestjs/common';
import { AuditModule } from '../audit/audit.module.js';
import { MessagesModule } from '../messages/messages.module.js';
import { PartnersModule } from '../partners/partners.module.js';
import { TeamsModule } from '../teams/teams.module.js';
import { WaitingModule } from '../waiting/waiting.module.js';
import { DailyCounts } from './daily-counts.js';
import { Deliveries } from './deliveries.js';
import { Removals } from './removals.js';
import { RunningDownloads } from './running-downloads.js';
import { StatusChanges } from './status-changes.js';
import { Statuses } from './statuses.js';

@Module({
  imports: [MessagesModule, WaitingModule, PartnersModule, TeamsModule, AuditModule],
  providers: [DailyCounts, Deliveries, RunningDownloads, Removals, StatusChanges, Statuses],
  exports: [DailyCounts, Deliveries, RunningDownloads, Removals, StatusChanges, Statuses],
})
export class TrackingModule {}
