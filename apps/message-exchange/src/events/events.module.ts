import { Module } from '@nestjs/common';
import { SETTINGS } from '@waypost/service';
import { MessagesModule } from '../messages/messages.module.js';
import type { Settings } from '../settings.js';
import { WaitingModule } from '../waiting/waiting.module.js';
import { AvroEvents } from './avro/avro-events.js';
import { EventRelay } from './event-relay.js';

const avro = { provide: AvroEvents, inject: [SETTINGS], useFactory: (settings: Settings) => AvroEvents.load(settings) };

@Module({ imports: [MessagesModule, WaitingModule], providers: [EventRelay, avro] })
export class EventsModule {}
