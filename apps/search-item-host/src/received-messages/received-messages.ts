import { Inject, Injectable, type OnModuleDestroy } from '@nestjs/common';
import { BackgroundLoops } from '@waypost/concurrency';
import { EventConsumer, MESSAGE_RECEIVED, type ReceivedRecord } from '@waypost/kafka';
import { log, SETTINGS } from '@waypost/service';
import { Counter } from 'prom-client';
import { z } from 'zod';
import { RECEIVED_MESSAGE_TYPE } from '../index-types/index-type.js';
import { ObjectsRepository } from '../objects/objects.repository.js';
import { VersionsRepository } from '../objects/versions.repository.js';
import type { Settings } from '../settings.js';
import { receivedEvent } from './received-event.js';

const PURGE_BATCH = 500;
const PURGE_PAUSE_MS = 10_000;

const OUTCOMES = ['stored', 'malformed', 'ignored'] as const;
type Outcome = (typeof OUTCOMES)[number];

const events = new Counter({
  name: 'search_events_total',
  help: 'Consumed events, by what became of them.',
  labelNames: ['outcome'],
});
for (const outcome of OUTCOMES) events.inc({ outcome }, 0);

/** Makes each message that the exchange receives findable, for a limited time. */
@Injectable()
export class ReceivedMessages implements OnModuleDestroy {
  private readonly consumer?: EventConsumer;
  private readonly retention: number;

  constructor(
    @Inject(SETTINGS) { kafka, messageexchange, searchitem }: Settings,
    objects: ObjectsRepository,
    private readonly versions: VersionsRepository,
    loops: BackgroundLoops,
  ) {
    const subscription = {
      topic: messageexchange.kafka.topic.messageReceived,
      groupId: searchitem.receivedMessages.groupId,
    };
    if (kafka.bootstrapServers.length > 0)
      this.consumer = new EventConsumer(kafka, subscription, (record) => this.take(record), loops);
    loops.add(
      'purging received messages',
      PURGE_PAUSE_MS,
      async () => (await objects.purgeDue(PURGE_BATCH)) === PURGE_BATCH,
    );
    this.retention = searchitem.receivedMessages.retention;
  }

  async onModuleDestroy(): Promise<void> {
    await this.consumer?.close();
  }

  /** Throws only when the database is down, and the event then comes again. */
  private async take(record: ReceivedRecord): Promise<void> {
    const { ce_type: type = MESSAGE_RECEIVED } = record.headers;
    events.inc({ outcome: type === MESSAGE_RECEIVED ? await this.store(record) : 'ignored' });
  }

  private async store(record: ReceivedRecord): Promise<Outcome> {
    const { data, error } = receivedEvent.safeParse(record);
    if (!data)
      return malformed(
        record,
        error.issues.map(({ path, message }) => `${z.core.toDotPath(path)}: ${message}`).join('; '),
      );
    const { headers, value: body } = data;
    const write = {
      id: body.messageId.toLowerCase(),
      version: headers.ce_id,
      content: { bp_id: body.bpId, object: body },
    };
    const options = { restores: false, fixedOwner: false, purgeAfterMs: this.retention };
    const [refusal] = await this.versions.add(RECEIVED_MESSAGE_TYPE, [write], options);
    if (refusal === 'VERSION_CONFLICT') return malformed(record, 'its ce_id came before with another body');
    return refusal ? 'ignored' : 'stored';
  }
}

function malformed({ partition, offset }: ReceivedRecord, fault: string): Outcome {
  log.warn({ partition, offset, fault }, 'a malformed event is passed over');
  return 'malformed';
}
