import { randomBytes } from 'node:crypto';
import { eventually } from '@waypost/local-stack';
import type { Admin, PartitionMetadata } from 'kafkajs';
import { KafkaBroker, type Listener } from './kafka-broker.js';
import { kafkaAt, type TestKafka } from './kafka.js';
import { makeCertificate } from './tls.js';

const PARTITIONS = 6;
const PATIENCE_SECONDS = 180;

/** Three true Apache Kafka brokers. Topics have three replicas, of which two must be in sync. */
export class KafkaCluster {
  readonly certificate = makeCertificate();
  readonly login = { username: 'waypost', password: randomBytes(12).toString('hex') };
  readonly client: TestKafka;

  private constructor(readonly brokers: KafkaBroker[]) {
    this.client = kafkaAt(this.addresses().join());
  }

  static async start(): Promise<KafkaCluster> {
    const cluster = new KafkaCluster(await Promise.all([1, 2, 3].map((id) => KafkaBroker.create(id))));
    const { brokers, certificate, login } = cluster;
    const flags = [
      `--cluster-id=${randomBytes(16).fill(0x30, 0, 1).toString('base64url')}`,
      ...[256, 512].map((bits) => `--add-scram=SCRAM-SHA-${bits}=[name=${login.username},password=${login.password}]`),
    ];
    await Promise.all(brokers.map((broker) => broker.format(brokers, certificate, flags)));
    await cluster.launch(...brokers);
    return cluster;
  }

  addresses(listener: Listener = 'PLAIN'): string[] {
    return this.brokers.map(({ addresses }) => addresses[listener]);
  }

  /** Starts brokers that are stopped, and waits until the whole cluster is in sync. */
  async launch(...brokers: KafkaBroker[]): Promise<void> {
    await Promise.all(brokers.map((broker) => broker.launch()));
    await this.until('all brokers are in sync', async (admin) => {
      const { topics } = await admin.fetchTopicMetadata();
      const inSync = topics.every(({ partitions }) => partitions.every(({ isr }) => isr.length === 3));
      return inSync && (await admin.describeCluster()).brokers.length === 3;
    });
  }

  async createTopic(topic: string, config: Record<string, string> = {}): Promise<string> {
    const configEntries = Object.entries(config).map(([name, value]) => ({ name, value }));
    await this.until(`the topic ${topic} has leaders`, async (admin) => {
      await admin.createTopics({
        topics: [{ topic, numPartitions: PARTITIONS, configEntries }],
        waitForLeaders: false,
      });
      return (await partitionsOf(admin, topic)).every(({ leader }) => leader > 0);
    });
    return topic;
  }

  partitions(topic: string): Promise<PartitionMetadata[]> {
    return this.until(`the topic ${topic} is described`, (admin) => partitionsOf(admin, topic));
  }

  /** Makes the next replica of one partition its leader, while all brokers keep running. */
  async moveLeader(topic: string, partition: number): Promise<void> {
    const current = (await this.partitions(topic)).find(({ partitionId }) => partitionId === partition);
    const replicas = [1, 2, 3].map((step) => (((current?.leader ?? 0) + step - 1) % 3) + 1);
    await this.until('the replicas are reordered', async (admin) => {
      await admin.alterPartitionReassignments({ topics: [{ topic, partitionAssignment: [{ partition, replicas }] }] });
      return true;
    });
    await this.until('the leader has moved', async (admin) =>
      (await partitionsOf(admin, topic)).some(
        ({ partitionId, leader }) => partitionId === partition && leader === replicas[0],
      ),
    );
  }

  /** Asks until there is an answer, each time on a fresh connection, since any broker may be down. */
  async until<Result>(what: string, ask: (admin: Admin) => Promise<Result | false>): Promise<Result> {
    const { default: kafkajs } = await import('kafkajs');
    const kafka = new kafkajs.Kafka({
      brokers: this.addresses(),
      logLevel: kafkajs.logLevel.NOTHING,
      retry: { retries: 1 },
    });
    const attempt = async (): Promise<Result | false> => {
      const admin = kafka.admin();
      const answer = await admin
        .connect()
        .then(() => ask(admin))
        .catch(() => false as const);
      await admin.disconnect();
      return answer;
    };
    return eventually(what, attempt, PATIENCE_SECONDS);
  }
}

async function partitionsOf(admin: Admin, topic: string): Promise<PartitionMetadata[]> {
  return (await admin.fetchTopicMetadata({ topics: [topic] })).topics.flatMap(({ partitions }) => partitions);
}
