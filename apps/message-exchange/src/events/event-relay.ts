import {
  Inject,
  Injectable,
  type OnApplicationBootstrap,
  type OnModuleDestroy,
  type OnModuleInit,
} from '@nestjs/common';
import { DatabaseSession } from '@waypost/database';
import { EventPublisher } from '@waypost/kafka';
import { BackgroundLoop, log, SETTINGS } from '@waypost/service';
import { reportBacklog } from '../backlog-metrics.js';
import { Arrivals, FEED } from '../mailbox/arrivals.js';
import type { Settings } from '../settings.js';
import type { Outbox } from './outbox.js';
import { ReceivedOutbox } from './received.outbox.js';
import { RelayRepository } from './relay.repository.js';
import { SentOutbox } from './sent.outbox.js';

const BATCH = 500;
/** An arrival on the feed wakes its relay, which otherwise looks only to take over from another replica. */
const PAUSE_MS = { received: 4000, sent: 1000 };

interface Route {
  outbox: Outbox;
  topic: string;
  publisher: EventPublisher;
}

/** Carries events from the outboxes to Kafka, at least once and in order, on one replica at a time. */
@Injectable()
export class EventRelay implements OnModuleInit, OnApplicationBootstrap, OnModuleDestroy {
  private readonly relaying: { loop: BackgroundLoop; publisher: EventPublisher }[] = [];

  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly session: DatabaseSession,
    private readonly relays: RelayRepository,
    private readonly arrivals: Arrivals,
    private readonly received: ReceivedOutbox,
    private readonly sent: SentOutbox,
  ) {}

  /** Before the sweep starts and requests come in, since both must know which events are waited for. */
  async onModuleInit(): Promise<void> {
    const { kafka, messageexchange } = this.settings;
    const topics = kafka.bootstrapServers.length > 0 ? messageexchange.kafka.topic : undefined;
    await this.prepare(this.received, topics?.messageReceived);
    await this.prepare(this.sent, topics?.messageSent);
  }

  onApplicationBootstrap(): void {
    for (const { loop } of this.relaying) loop.start();
  }

  async onModuleDestroy(): Promise<void> {
    await Promise.allSettled(this.relaying.map(({ loop, publisher }) => loop.stop().then(() => publisher.close())));
  }

  private async prepare(outbox: Outbox, topic: string | undefined): Promise<void> {
    const { event } = outbox;
    const backlog = async (): ReturnType<Outbox['backlog']> =>
      (await this.relays.isConfigured(event)) ? outbox.backlog() : { size: 0, age: 0 };
    reportBacklog(`${event}_event`, `Events of ${event} messages that wait for the broker`, backlog);
    if (topic !== undefined) {
      await this.relays.setConfigured(event, true);
      const route = { outbox, topic, publisher: new EventPublisher(this.settings.kafka, 'message-exchange') };
      const loop = new BackgroundLoop(`relaying ${event} events`, PAUSE_MS[event], () => this.relayBatch(route));
      this.relaying.push({ loop, publisher: route.publisher });
      if (event === 'received') this.arrivals.watch(FEED, () => loop.wake());
    } else if (await this.relays.isConfigured(event)) {
      const retire = this.settings.messageexchange.kafka.retireUnsetTopics;
      if (retire) await this.relays.setConfigured(event, false);
      const outcome = retire ? 'are no longer waited for' : 'keep their messages until another replica relays them';
      log.warn(
        `this replica has no topic for ${event} events, which ${outcome}; see svc.messageexchange.kafka.retire-unset-topics`,
      );
    }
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
