import {
  Inject,
  Injectable,
  type OnApplicationBootstrap,
  type OnModuleDestroy,
  type OnModuleInit,
} from '@nestjs/common';
import { DatabaseSession } from '@waypost/database';
import { EventPublisher } from '@waypost/kafka';
import { BackgroundLoop, SETTINGS } from '@waypost/service';
import { reportBacklog } from '../backlog-metrics.js';
import { Arrivals, FEED } from '../mailbox/arrivals.js';
import type { Settings } from '../settings.js';
import type { Outbox } from './outbox.js';
import { ReceivedOutbox } from './received.outbox.js';
import { RelayRepository } from './relay.repository.js';
import { SentOutbox } from './sent.outbox.js';

const BATCH = 500;
const PAUSE_MS = 1000;
const MARK_CONFIGURED_MS = 60_000;

interface Route {
  outbox: Outbox;
  topic: string;
  publisher: EventPublisher;
}

/** Carries events from the outboxes to Kafka, at least once and in order, on one replica at a time. */
@Injectable()
export class EventRelay implements OnModuleInit, OnApplicationBootstrap, OnModuleDestroy {
  private readonly routes: Route[] = [];
  private readonly loops: BackgroundLoop[] = [];

  constructor(
    @Inject(SETTINGS) { kafka, messageexchange }: Settings,
    private readonly session: DatabaseSession,
    private readonly relays: RelayRepository,
    arrivals: Arrivals,
    received: ReceivedOutbox,
    sent: SentOutbox,
  ) {
    if (kafka.bootstrapServers.length === 0) return;
    const relay = (outbox: Outbox, topic: string): BackgroundLoop => {
      const route = { outbox, topic, publisher: new EventPublisher(kafka, 'message-exchange') };
      const loop = new BackgroundLoop(`relaying ${outbox.event} events`, PAUSE_MS, () => this.relayBatch(route));
      this.routes.push(route);
      this.loops.push(loop);
      reportBacklog(`${outbox.event}_event`, `Events of ${outbox.event} messages that wait for the broker`, () =>
        outbox.backlog(),
      );
      return loop;
    };
    const { messageReceived, messageSent } = messageexchange.kafka.topic;
    const receivedLoop = relay(received, messageReceived);
    arrivals.watch(FEED, () => receivedLoop.wake());
    if (messageSent) relay(sent, messageSent);
    this.loops.push(
      new BackgroundLoop('recording that a broker is configured', MARK_CONFIGURED_MS, () => this.markConfigured()),
    );
  }

  /** Before the sweep starts, which must know that events are waited for. */
  async onModuleInit(): Promise<void> {
    await this.markConfigured();
  }

  onApplicationBootstrap(): void {
    for (const loop of this.loops) loop.start();
  }

  async onModuleDestroy(): Promise<void> {
    await Promise.all(this.loops.map((loop) => loop.stop()));
    await Promise.allSettled(this.routes.map(({ publisher }) => publisher.close()));
  }

  private async markConfigured(): Promise<boolean> {
    for (const { outbox } of this.routes) await this.relays.markConfigured(outbox.event);
    return false;
  }

  /** Should two replicas both do this for a moment, events repeat, but none is first seen out of order. */
  private async relayBatch({ outbox, topic, publisher }: Route): Promise<boolean> {
    const task = `relay ${outbox.event}`;
    if (!(await this.session.leads(task))) return false;
    const { events, acknowledge } = await outbox.take(BATCH);
    if (events.length === 0) return false;
    try {
      await publisher.publish(topic, events);
    } catch (error) {
      // The broker may be out of reach from this replica only.
      await this.session.resign(task);
      throw error;
    }
    await acknowledge();
    return true;
  }
}
