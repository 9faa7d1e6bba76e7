import { Inject, Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { requiredText } from '@waypost/http';
import { EventConsumer, MESSAGE_RECEIVED, messageReceived, type ReceivedRecord } from '@waypost/kafka';
import { BackgroundLoop, log, SETTINGS } from '@waypost/service';
import { Counter } from 'prom-client';
import { z } from 'zod';
import { RECEIVED_MESSAGE_TYPE } from '../index-types/index-type.js';
import { ObjectsRepository } from '../objects/objects.repository.js';
import { unstorableTextIn } from '../objects/storable-json.js';
import type { Settings } from '../settings.js';

const PURGE_BATCH = 500;
const PURGE_PAUSE_MS = 10_000;

const events = new Counter({
  name: 'search_events_total',
  help: 'Consumed events, by what became of them.',
  labelNames: ['outcome'],
});
for (const outcome of ['stored', 'malformed', 'ignored']) events.inc({ outcome }, 0);

const event = z.object({
  headers: z.object({ ce_type: z.string(), ce_id: requiredText(1024) }),
  value: z
    .preprocess(withoutNulls, messageReceived.extend({ receivedAt: z.iso.datetime({ offset: true }) }).loose())
    .refine((body) => !unstorableTextIn(body), 'holds text that cannot be stored'),
});

/** An event is flat, and another producer may write an absent field as null. */
function withoutNulls(value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(Object.entries(value).filter(([, member]) => typeof member !== 'object'));
}

/** Makes each message that the exchange receives findable, for a limited time. */
@Injectable()
export class ReceivedMessages implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly consumer?: EventConsumer;
  private readonly purging: BackgroundLoop;
  private readonly retention: number;

  constructor(
    @Inject(SETTINGS) { kafka, messageexchange, searchitem }: Settings,
    private readonly objects: ObjectsRepository,
  ) {
    const subscription = {
      topic: messageexchange.kafka.topic.messageReceived,
      groupId: searchitem.receivedMessages.groupId,
    };
    if (kafka.bootstrapServers.length > 0)
      this.consumer = new EventConsumer(kafka, subscription, (record) => this.take(record));
    this.purging = new BackgroundLoop(
      'purging received messages',
      PURGE_PAUSE_MS,
      async () => (await objects.purgeDue(PURGE_BATCH)) === PURGE_BATCH,
    );
    this.retention = searchitem.receivedMessages.retention;
  }

  onApplicationBootstrap(): void {
    this.consumer?.start();
    this.purging.start();
  }

  async onModuleDestroy(): Promise<void> {
    await Promise.all([this.consumer?.stop(), this.purging.stop()]);
  }

  /** Throws only when the database is down, and the event then comes again. */
  private async take(record: ReceivedRecord): Promise<void> {
    const { ce_type: type = MESSAGE_RECEIVED } = record.headers;
    const fault = type === MESSAGE_RECEIVED ? await this.store(record) : undefined;
    if (fault)
      log.warn({ partition: record.partition, offset: record.offset, fault }, 'a malformed event is passed over');
    events.inc({ outcome: fault ? 'malformed' : type === MESSAGE_RECEIVED ? 'stored' : 'ignored' });
  }

  /** Returns what is wrong with the event, if anything. */
  private async store(record: ReceivedRecord): Promise<string | undefined> {
    const { data, error } = event.safeParse(record);
    if (!data) return error.issues.map(({ path, message }) => `${z.core.toDotPath(path)}: ${message}`).join('; ');
    const { headers, value: body } = data;
    const key = { originType: RECEIVED_MESSAGE_TYPE, originId: body.messageId.toLowerCase() };
    const added = await this.objects.add(
      key,
      headers.ce_id,
      { bp_id: body.bpId, object: body },
      { restores: false, purgeAfterMs: this.retention },
    );
    return added ? undefined : 'its ce_id came before with another body';
  }
}
