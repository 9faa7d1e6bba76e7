import { leftoversIn } from './leftovers.js';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  KafkaCluster,
  LocalService,
  PostgresPair,
  sql,
  startClamd,
  startS3,
  TestIssuer,
  type Program,
} from '@waypost/testing';

const TOKEN_SECONDS = 7 * 86_400;
export const TOPICS = { inbound: 'received', outbound: 'sent', status: 'status' };
const STALL_MS = 7000;

/** Now and then a write lingers before its commit, as on a busy disk. That is when a later one could overtake it. */
const SLOW_COMMITS = `
  CREATE FUNCTION linger() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(0.05); RETURN NULL; END';
  CREATE TRIGGER linger AFTER INSERT ON outbound_message FOR EACH ROW WHEN (random() < 0.01) EXECUTE FUNCTION linger();
  CREATE TRIGGER linger AFTER INSERT ON status_change FOR EACH ROW WHEN (random() < 0.002) EXECUTE FUNCTION linger();
  CREATE TRIGGER linger AFTER INSERT ON feed_entry FOR EACH ROW WHEN (random() < 0.01) EXECUTE FUNCTION linger()`;

export interface Cluster {
  urls: string[];
  broker: string;
  partnerToken: (bpId: string) => string;
  applicationToken: string;
  /** The database resolves a deadlock, and clients retry, so only its log shows one. */
  deadlocks: () => number;
  leftovers: () => Promise<Record<string, number>>;
  /** Each breaks something, and resolves once it is mended. */
  faults: Record<string, () => Promise<unknown>>;
}

/** Two replicas on production parts. The time-outs are short, so that a stall outlasts them. */
export async function startCluster(): Promise<Cluster> {
  const [postgres, kafka, s3, clamd] = [
    await PostgresPair.start({ synchronous: true }),
    await KafkaCluster.start(),
    await startS3(),
    await startClamd(),
  ];
  for (const topic of Object.values(TOPICS)) await kafka.createTopic(topic);
  const [gateway, own] = [await TestIssuer.start(), await TestIssuer.start()];
  const settings = {
    'datasource.url': postgres.url,
    'datasource.pool-size': 30,
    'log.level': 'warn',
    'security.oauth2.resourceserver': {
      systemName: 'drill',
      b2bGateway: { issuer: gateway.url },
      authorizationServer: { issuer: own.url },
    },
    kafka: { bootstrapServers: kafka.addresses(), timeout: '2s' },
    messageexchange: {
      'api.media-types': ['application/octet-stream'],
      'storage.s3': { ...s3.settings, timeout: '3s' },
      'kafka.topic': { messageReceived: TOPICS.inbound, messageSent: TOPICS.outbound, messageStatus: TOPICS.status },
      malwarescan: { enabled: true, clamd: clamd.settings, timeout: '5s', concurrency: 64 },
    },
  };
  const [one, two] = await Promise.all([
    LocalService.start('message-exchange', settings),
    LocalService.start('message-exchange', settings),
  ]);

  await sql(postgres.url, SLOW_COMMITS);

  const restart = (replica: LocalService, signal: NodeJS.Signals) => () =>
    replica.program.stop(signal).then(() => replica.start());
  const stall = (program: () => Program | undefined) => async () => {
    program()?.signal('SIGSTOP');
    await sleep(STALL_MS);
    program()?.signal('SIGCONT');
  };
  const moveLeaders = async (): Promise<void> => {
    const moves = Object.values(TOPICS).map(async (topic) => {
      for (const { partitionId } of await kafka.partitions(topic)) await kafka.moveLeader(topic, partitionId);
    });
    await Promise.all(moves);
  };
  const servers = new Set([postgres.primary.program()]);
  const noteServer = (): unknown => servers.add(postgres.primary.program());
  const exp = Math.floor(Date.now() / 1000) + TOKEN_SECONDS;
  let turn = 0;
  const restartBroker = (signal: NodeJS.Signals) => async () => {
    const brokers = kafka.brokers.slice(turn++ % 3).slice(0, 1);
    await brokers[0]?.program?.stop(signal);
    await kafka.launch(...brokers);
  };
  return {
    urls: [one.url, two.url],
    broker: kafka.client.address,
    partnerToken: (bpId) =>
      gateway.bearer({ exp, bproles: { [bpId]: ['drill_@b2bmessagein_#write', 'drill_@b2bmessageout_#read'] } }),
    applicationToken: own.bearer({
      exp,
      userroles: ['drill_@b2bmessagein_#read', 'drill_@b2bmessageout_#write', 'drill_@b2boperations_#write'],
    }),
    leftovers: () => leftoversIn(postgres.url, s3),
    deadlocks: () => [...servers].flatMap(({ output }) => output.match(/deadlock detected/g) ?? []).length,
    faults: {
      'kill the first replica': restart(one, 'SIGKILL'),
      'move the leader of every partition': moveLeaders,
      'fail over to the standby': () =>
        postgres
          .failOver()
          .then(() => postgres.replaceStandby())
          .then(noteServer),
      'stall a broker': stall(() => kafka.brokers[0]?.program),
      'crash PostgreSQL': () => postgres.primary.crash().then(postgres.primary.start).then(noteServer),
      'restart a broker': restartBroker('SIGTERM'),
      'stall S3': stall(() => s3.program),
      'kill the second replica': restart(two, 'SIGKILL'),
      'kill a broker': restartBroker('SIGKILL'),
      'stall clamd': stall(() => clamd.program),
    },
  };
}
