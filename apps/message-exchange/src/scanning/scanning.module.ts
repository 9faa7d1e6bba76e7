import { Module } from '@nestjs/common';
import { MailboxModule } from '../mailbox/mailbox.module.js';
import { PayloadsModule } from '../payloads/payloads.module.js';
import { RescanService } from './rescan.service.js';
import { ScanRepository } from './scan.repository.js';
import { Scanner } from './scanner.js';

@Module({
  imports: [MailboxModule, PayloadsModule],
  providers: [RescanService, Scanner, ScanRepository],
  exports: [RescanService],
})
export class ScanningModule {}
