import { ClientKafka } from '@nestjs/microservices';
import { inSpan, tracer } from '@waypost/tracing';
import kafkajs from 'kafkajs';
import { lastValueFrom } from 'rxjs';
import { clientConfig } from './client-config.js';
import { startSendSpans } from './event-spans.js';
import type { KafkaSettings } from './kafka-settings.js';
import { checkTopic } from './topic-check.js';

/** Half of the 1 MB that a broker takes in one batch by default. */
const MAX_BATCH_BYTES = 500_000;
const HEADER_BYTES = 400;

export interface KafkaRecord {
  key: string | null;
  /** Chooses the partition as a key would, and is not sent. */
  partitionKey: string;
  value: string | Buffer;
  headers: Record<string, string>;
}

/** Where rows of one kind go, and in what form. */
export interface Destination<Row> {
  topic: string;
  recordsOf: (rows: Row[]) => KafkaRecord[] | Promise<KafkaRecord[]>;
}

/** The partitioner of Java's client, so that a key lands where other producers put it. */
const byPartitionKey: kafkajs.ICustomPartitioner = () => {
  const choose = kafkajs.Partitioners.DefaultPartitioner();
  return (given) => choose({ ...given, message: { key: (given.message as KafkaRecord).partitionKey, value: null } });
};

/** Sends events in order. It connects when first used, and afresh after a failure. */
export class EventPublisher {
  private readonly client: ClientKafka;
  private readonly checkedTopics = new Set<string>();

  constructor(
    private readonly settings: KafkaSettings,
    private readonly service: string,
  ) {
    this.client = new ClientKafka({
      client: clientConfig(settings, service),
      postfixId: '',
      producerOnlyMode: true,
      // The records are encoded already, and Nest's own serializer would take one with a `partitionKey` for a value.
      serializer: { serialize: (record: KafkaRecord) => record },
      producer: {
        allowAutoTopicCreation: settings.autoCreateTopics,
        createPartitioner: byPartitionKey,
        // kafkajs retries only with the brokers that have not answered yet. If a partition's leader has moved to one
        // that has, it drops that partition's records and reports success. So the caller repeats the whole batch.
        retry: { retries: 0 },
      },
      send: { acks: -1, timeout: settings.timeout },
    });
  }

  /** Resolves once every in-sync replica has the events. Call it again only then, or they could change places. */
  publish(topic: string, records: KafkaRecord[]): Promise<void> {
    const spans = tracer && startSendSpans(topic, records);
    return inSpan(spans, this.send(topic, records));
  }

  private async send(topic: string, records: KafkaRecord[]): Promise<void> {
    if (!this.checkedTopics.has(topic)) await checkTopic(this.settings, this.service, topic);
    this.checkedTopics.add(topic);
    try {
      for (const messages of batchesOf(records)) {
        await lastValueFrom(this.client.emitBatch(topic, { messages }));
      }
    } catch (error) {
      this.close().catch(() => undefined);
      throw error;
    }
  }

  close(): Promise<void> {
    return this.client.close();
  }
}

function* batchesOf(records: KafkaRecord[]): Generator<KafkaRecord[]> {
  let batch: KafkaRecord[] = [];
  let bytes = 0;
  for (const record of records) {
    batch.push(record);
    bytes += Buffer.byteLength(record.key ?? '') + Buffer.byteLength(record.value) + HEADER_BYTES;
    if (bytes < MAX_BATCH_BYTES) continue;
    yield batch;
    [batch, bytes] = [[], 0];
  }
  if (batch.length > 0) yield batch;
}
