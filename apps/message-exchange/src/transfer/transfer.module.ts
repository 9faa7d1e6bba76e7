import { Module } from '@nestjs/common';
import { MailboxModule } from '../mailbox/mailbox.module.js';
import { PayloadsModule } from '../payloads/payloads.module.js';
import { Downloads } from './downloads.js';
import { Polls } from './polls.js';
import { Uploads } from './uploads.js';

/** How the three APIs move messages over HTTP. */
@Module({
  imports: [MailboxModule, PayloadsModule],
  providers: [Uploads, Downloads, Polls],
  exports: [Uploads, Downloads, Polls, MailboxModule],
})
export class TransferModule {}
