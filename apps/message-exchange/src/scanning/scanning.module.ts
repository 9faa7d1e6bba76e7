import { Module } from '@nestjs/common';
import { AuditModule } from '../audit/audit.module.js';
import { MessagesModule } from '../messages/messages.module.js';
import { TrackingModule } from '../tracking/tracking.module.js';
import { WaitingModule } from '../waiting/waiting.module.js';
import { RescanService } from './rescan.service.js';
import { Scanner } from './scanner.js';

@Module({
  imports: [TrackingModule, MessagesModule, WaitingModule, AuditModule],
  providers: [Scanner, RescanService],
  exports: [RescanService],
})
export class ScanningModule {}
