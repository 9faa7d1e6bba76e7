import { execFile } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { freePort, Program, scratchFolder } from '@waypost/local-stack';
import { mavenDependencies } from './maven.js';
import type { Certificate } from './tls.js';

/** Several JVMs share few cores, so each gets the settings that start quickest. */
const JVM_FLAGS = ['-Xmx256m', '-XX:+UseSerialGC', '-XX:TieredStopAtLevel=1', '-XX:-UsePerfData'];
const LISTENERS = { PLAIN: 'PLAINTEXT', SCRAM: 'SASL_SSL', MUTUAL: 'SSL', CONTROLLER: 'PLAINTEXT' };
const SCRAM_MODULE = 'org.apache.kafka.common.security.scram.ScramLoginModule required;';

export type Listener = keyof typeof LISTENERS;

async function javaArguments(mainClass: string, args: string[]): Promise<string[]> {
  return [...JVM_FLAGS, '-cp', join(await mavenDependencies('kafka'), '*'), mainClass, ...args];
}

/** Runs one of Apache Kafka's own commands to its end. */
export async function runKafkaTool(mainClass: string, args: string[], input = ''): Promise<void> {
  const running = promisify(execFile)('java', await javaArguments(mainClass, args));
  running.child.stdin?.end(input);
  await running;
}

/** One node of Apache Kafka, which is both a broker and a controller. */
export class KafkaBroker {
  program?: Program;
  private readonly folder = scratchFolder();
  private readonly propertiesFile = join(this.folder, 'server.properties');

  private constructor(
    readonly id: number,
    readonly addresses: Record<Listener, string>,
  ) {}

  static async create(id: number): Promise<KafkaBroker> {
    const address = async (): Promise<string> => `127.0.0.1:${await freePort()}`;
    return new KafkaBroker(id, {
      PLAIN: await address(),
      SCRAM: await address(),
      MUTUAL: await address(),
      CONTROLLER: await address(),
    });
  }

  /** The certificate is the broker's own, and the only one that it trusts. `overrides` replace its properties. */
  async format(
    all: KafkaBroker[],
    { certFile, keyFile }: Certificate,
    formatFlags: string[],
    overrides = {},
  ): Promise<void> {
    const keyStore = join(this.folder, 'keystore.pem');
    writeFileSync(keyStore, readFileSync(keyFile, 'utf8') + readFileSync(certFile, 'utf8'));
    const properties = {
      'node.id': this.id,
      'process.roles': 'broker,controller',
      'log.dirs': join(this.folder, 'data'),
      'controller.quorum.voters': all.map(({ id, addresses }) => `${id}@${addresses.CONTROLLER}`),
      listeners: Object.entries(this.addresses).map((entry) => entry.join('://')),
      'listener.security.protocol.map': Object.entries(LISTENERS).map((entry) => entry.join(':')),
      'controller.listener.names': 'CONTROLLER',
      'inter.broker.listener.name': 'PLAIN',
      'ssl.keystore.type': 'PEM',
      'ssl.keystore.location': keyStore,
      'ssl.truststore.type': 'PEM',
      'ssl.truststore.location': certFile,
      'listener.name.mutual.ssl.client.auth': 'required',
      'sasl.enabled.mechanisms': 'SCRAM-SHA-256,SCRAM-SHA-512',
      'listener.name.scram.scram-sha-256.sasl.jaas.config': SCRAM_MODULE,
      'listener.name.scram.scram-sha-512.sasl.jaas.config': SCRAM_MODULE,
      'default.replication.factor': 3,
      'min.insync.replicas': 2,
      'offsets.topic.num.partitions': 3,
      'group.initial.rebalance.delay.ms': 0,
      'leader.imbalance.check.interval.seconds': 1,
      'log.cleaner.dedupe.buffer.size': 2_000_000,
      ...overrides,
    };
    const lines = Object.entries(properties).map(([name, value]) => `${name}=${String(value)}\n`);
    writeFileSync(this.propertiesFile, lines.join(''));
    await runKafkaTool('kafka.tools.StorageTool', ['format', '--config', this.propertiesFile, ...formatFlags]);
  }

  /** Does not wait for it to be ready, which it is only together with another. */
  async launch(...jvmFlags: string[]): Promise<void> {
    const command = ['java', ...jvmFlags, ...(await javaArguments('kafka.Kafka', [this.propertiesFile]))];
    this.program = new Program(`Kafka broker ${this.id}`, command, { stopSignal: 'SIGKILL', cwd: this.folder });
  }
}
