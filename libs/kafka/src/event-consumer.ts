import { ServerKafka, type KafkaContext } from '@nestjs/microservices';
import { BackgroundLoops } from '@waypost/concurrency';
import { inSpan } from '@waypost/tracing';
import kafkajs from 'kafkajs';
import { Gauge } from 'prom-client';
import { clientConfig } from './client-config.js';
import { registerCodecs } from './codecs.js';
import { startProcessSpan } from './event-spans.js';
import type { KafkaSettings } from './kafka-settings.js';
import { checkTopic } from './topic-check.js';

export interface ReceivedRecord {
  /** Parsed, if it is JSON. */
  value: unknown;
  headers: Record<string, unknown>;
  partition: number;
  offset: string;
}

/**
 * Consumes one topic from its beginning, in the background, for as long as the service runs. A record's offset is
 * committed only after its handler has resolved; one whose handler throws comes again.
 */
export class EventConsumer {
  private server?: ServerKafka;
  private crashed = false;
  private readonly consuming = new Gauge({
    name: 'kafka_consumer_running',
    help: 'Whether events are being consumed.',
  });

  constructor(
    private readonly settings: KafkaSettings,
    private readonly subscription: { topic: string; groupId: string },
    private readonly handle: (record: ReceivedRecord) => Promise<void>,
    loops: BackgroundLoops,
  ) {
    registerCodecs();
    loops.add('consuming events', 1000, () => this.keepRunning());
  }

  private async keepRunning(): Promise<void> {
    try {
      if (!this.server) await this.connect();
      this.consuming.set(Number(!this.crashed));
      if (this.crashed) throw new Error('The consumer has stopped, because the broker or its handler kept failing.');
    } catch (error) {
      this.consuming.set(0);
      await this.close();
      throw error;
    }
  }

  private async connect(): Promise<void> {
    const { topic, groupId } = this.subscription;
    await checkTopic(this.settings, groupId, topic);
    const server = new ServerKafka({
      client: clientConfig(this.settings, groupId),
      postfixId: '',
      // kafkajs restarts after some faults only, so the loop does it after all of them.
      consumer: {
        groupId,
        allowAutoTopicCreation: this.settings.autoCreateTopics,
        sessionTimeout: 20_000,
        maxWaitTimeInMs: 1000,
        retry: { retries: 2, restartOnFailure: () => Promise.resolve(false) },
      },
      producer: { createPartitioner: kafkajs.Partitioners.DefaultPartitioner },
      subscribe: { fromBeginning: true },
    });
    const handler = (value: unknown, context: KafkaContext): Promise<void> => {
      const { headers = {}, offset } = context.getMessage();
      const record = { value, headers, offset, partition: context.getPartition() };
      return inSpan(startProcessSpan(this.subscription, record), this.handle(record));
    };
    server.addHandler(topic, handler, true);
    this.server = server;
    this.crashed = false;
    server.status.subscribe((status: string) => {
      if (status === 'crashed' && this.server === server) this.crashed = true;
    });
    return new Promise((resolve, reject) => {
      server
        .listen((error) => (error ? reject(new Error('The consumer cannot start.', { cause: error })) : resolve()))
        .catch(reject);
    });
  }

  /** Leaves the group, so that another replica gets the partitions at once. */
  async close(): Promise<void> {
    const { server } = this;
    this.server = undefined;
    await server?.close().catch(() => undefined);
  }
}
