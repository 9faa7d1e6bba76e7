import { Module } from '@nestjs/common';
import { MailboxModule } from '../mailbox/mailbox.module.js';
import { EventRelay } from './event-relay.js';
import { ReceivedOutbox } from './received.outbox.js';
import { RelayRepository } from './relay.repository.js';
import { SentOutbox } from './sent.outbox.js';

@Module({ imports: [MailboxModule], providers: [EventRelay, ReceivedOutbox, SentOutbox, RelayRepository] })
export class EventsModule {}
