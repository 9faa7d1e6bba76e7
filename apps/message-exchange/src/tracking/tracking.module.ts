import { Module } from '@nestjs/common';
import { AuditModule } from '../audit/audit.module.js';
import { MessagesModule } from '../messages/messages.module.js';
import { PartnersModule } from '../partners/partners.module.js';
import { TeamsModule } from '../teams/teams.module.js';
import { WaitingModule } from '../waiting/waiting.module.js';
import { DailyCounts } from './daily-counts.js';
import { DamageCheck } from './damage-check.js';
import { Deliveries } from './deliveries.js';
import { Extensions } from './extensions.js';
import { Removals } from './removals.js';
import { RunningDownloads } from './running-downloads.js';
import { Searches } from './searches.js';
import { StatusChanges } from './status-changes.js';
import { Statuses } from './statuses.js';

const providers = [
  DailyCounts,
  DamageCheck,
  Deliveries,
  Extensions,
  Removals,
  RunningDownloads,
  Searches,
  StatusChanges,
  Statuses,
];

@Module({
  imports: [MessagesModule, WaitingModule, PartnersModule, TeamsModule, AuditModule],
  providers,
  exports: providers,
})
export class TrackingModule {}
