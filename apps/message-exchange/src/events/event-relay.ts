import { setTimeout as sleep } from 'node:timers/promises';
import { Inject, Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { BackgroundLoops } from '@waypost/concurrency';
import { Database, DatabaseSession } from '@waypost/database';
import { EventPublisher, toRecord, type CloudEvent, type Destination } from '@waypost/kafka';
import { log, SETTINGS } from '@waypost/service';
import { reportBacklog, type Backlog } from '../backlog-metrics.js';
import { FEED } from '../messages/store/listing/arrival.repository.js';
import type { Outbox } from '../messages/store/outboxes/outbox.js';
import { ReceivedOutbox } from '../messages/store/outboxes/received.outbox.js';
import { SentOutbox } from '../messages/store/outboxes/sent.outbox.js';
import { StatusChangeOutbox } from '../messages/store/outboxes/status-change.outbox.js';
import { retentionOf } from '../messages/store/tables/times-by-type.js';
import type { Settings } from '../settings.js';
import { ArrivalNotifier } from '../waiting/arrival-notifier.js';
import { AvroEvents } from './avro/avro-events.js';
import { receivedEvent, sentEvent, statusEvent } from './cloud-events.js';

const SERVICE = 'message-exchange';
const BATCH = 500;
/** After a batch that was not full. Under steady load, a batch costs the brokers and the database more than its events. */
const GATHER_MS = 500;
/** An arrival on the feed wakes its relays, which otherwise look only to take over from another replica. */
const PAUSE_MS = { woken: 4000, others: 1000 };

interface Route<Row> extends Destination<Row> {
  outbox: Outbox<Row>;
  publisher: EventPublisher;
}

function asJson<Row>(topic: string | undefined, eventOf: (row: Row) => CloudEvent): Destination<Row> | undefined {
  return topic ? { topic, recordsOf: (rows) => rows.map((row) => toRecord(eventOf(row), SERVICE)) } : undefined;
}

/** Carries events from the outboxes to Kafka, at least once and in order, on one replica at a time. */
@Injectable()
export class EventRelay implements OnModuleInit, OnModuleDestroy {
  private readonly publishers: EventPublisher[] = [];

  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly session: DatabaseSession,
    private readonly arrivals: ArrivalNotifier,
    private readonly database: Database,
    private readonly avro: AvroEvents,
    private readonly statusChanges: StatusChangeOutbox,
    private readonly loops: BackgroundLoops,
  ) {}

  /** Before the sweep starts and requests come in, since both must know which events are waited for. */
  async onModuleInit(): Promise<void> {
    const { kafka, messageexchange } = this.settings;
    const topics = kafka.bootstrapServers.length > 0 ? messageexchange.kafka.topic : undefined;
    const [{ database }, retention] = [this, retentionOf(messageexchange)];
    await this.prepare(
      new ReceivedOutbox('received', database, retention),
      asJson(topics?.messageReceived, receivedEvent),
    );
    await this.prepare(new ReceivedOutbox('received_avro', database, retention), this.avro.received);
    await this.prepare(new SentOutbox('sent', database), asJson(topics?.messageSent, sentEvent));
    await this.prepare(new SentOutbox('sent_avro', database), this.avro.sent);
    await this.prepare(this.statusChanges, asJson(topics?.messageStatus, statusEvent));
  }

  async onModuleDestroy(): Promise<void> {
    await Promise.allSettled(this.publishers.map((publisher) => publisher.close()));
  }

  private async prepare<Row>(outbox: Outbox<Row>, destination: Destination<Row> | undefined): Promise<void> {
    const { event } = outbox;
    const backlog = async (): Promise<Backlog | undefined> =>
      (await outbox.isConfigured()) ? outbox.backlog() : { size: 0, age: 0 };
    reportBacklog(`${event}_event`, `The ${event} events that wait for the broker`, backlog);
    if (destination) {
      await outbox.setConfigured(true);
      if (this.settings.messageexchange.restoring) return;
      const route = { ...destination, outbox, publisher: new EventPublisher(this.settings.kafka, SERVICE) };
      const isWoken = outbox instanceof ReceivedOutbox;
      const loop = this.loops.add(`relaying ${event} events`, isWoken ? PAUSE_MS.woken : PAUSE_MS.others, () =>
        this.relayBatch(route),
      );
      this.publishers.push(route.publisher);
      if (isWoken) this.arrivals.watch(FEED, () => loop.wake());
    } else if (await outbox.isConfigured()) {
      const retire = this.settings.messageexchange.kafka.retireUnsetTopics;
      if (retire) await outbox.setConfigured(false);
      const outcome = retire ? 'are no longer waited for' : 'keep their messages until another replica relays them';
      log.warn(
        `this replica has no topic for ${event} events, which ${outcome}; see svc.messageexchange.kafka.retire-unset-topics`,
      );
    }
  }

  /** Should two replicas both do this for a moment, events repeat, but none is first seen out of order. */
  private async relayBatch<Row>({ outbox, recordsOf, topic, publisher }: Route<Row>): Promise<boolean> {
    const task = `relay ${outbox.event}`;
    if (!(await this.session.leads(task))) return false;
    const rows = await outbox.take(BATCH);
    if (rows.length === 0) return false;
    try {
      await publisher.publish(topic, await recordsOf(rows));
    } catch (error) {
      // The broker or the schema registry may be out of reach from this replica only.
      await this.session.resign(task);
      throw error;
    }
    await outbox.acknowledge(rows);
    if (rows.length < BATCH) await sleep(GATHER_MS);
    return true;
  }
}
