import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { freePort, Program, scratchFolder, writeFiles } from '@waypost/testing';
import { PARTNERS, startExchange } from './exchange.js';
import { paired, report, type Plan } from './measure.js';
import { KIB, publishes } from './small-messages.js';
import { syncTime } from './sync-time.js';
import { CONNECTIONS, runWrk } from './wrk.js';

/** Debian's program of this name on PATH would switch to the user and the data of the system's own broker. */
const RABBITMQ = '/usr/lib/rabbitmq/bin/rabbitmq-server';

/** Returns the port for STOMP, where the receipt of a persistent message is the queue's confirm. */
async function startRabbitMq(): Promise<number> {
  const [port, epmd, distribution] = [await freePort(), await freePort(), await freePort()];
  const folder = writeFiles(scratchFolder(), {
    'rabbitmq.conf': `listeners.tcp = none\nstomp.listeners.tcp.1 = 127.0.0.1:${port}\ndistribution.listener.interface = 127.0.0.1\n`,
    plugins: '[rabbitmq_stomp].',
  });
  new Program('epmd', ['epmd', '-address', '127.0.0.1', '-port', String(epmd)]);
  const env = {
    PATH: process.env.PATH,
    HOME: folder,
    ERL_EPMD_PORT: String(epmd),
    RABBITMQ_NODENAME: 'bench@localhost',
    RABBITMQ_DIST_PORT: String(distribution),
    RABBITMQ_CONFIG_FILE: join(folder, 'rabbitmq.conf'),
    RABBITMQ_ENABLED_PLUGINS_FILE: join(folder, 'plugins'),
    RABBITMQ_MNESIA_BASE: join(folder, 'data'),
    RABBITMQ_LOG_BASE: folder,
    RABBITMQ_LOGS: '-',
  };
  const server = new Program('RabbitMQ', [RABBITMQ], { env });
  await server.until(() => server.output.includes('Server startup complete'));
  return port;
}

async function ask(socket: Socket, frame: string, expected: string): Promise<void> {
  socket.write(frame);
  const answer = String(await once(socket, 'data', { signal: AbortSignal.timeout(30_000) }));
  if (!answer.includes(expected)) throw new Error(`RabbitMQ answered: ${answer}`);
}

/** As with wrk, each connection has one publish under way, and sends the next when that is confirmed. */
async function publishTo(port: number, seconds: number): Promise<number> {
  const publishers = [];
  // The first publish declares the queue, and two that do so at once may get no receipt.
  for (let n = 0; n < CONNECTIONS; n++) {
    const socket = connect({ port, host: '127.0.0.1', noDelay: true });
    const publish = `SEND\ndestination:/queue/p${n % PARTNERS}\nx-queue-type:quorum\npersistent:true\nreceipt:1\n\n${KIB}\0`;
    await ask(socket, 'CONNECT\nlogin:guest\npasscode:guest\n\n\0', 'CONNECTED');
    await ask(socket, publish, 'RECEIPT');
    publishers.push({ socket, publish });
  }
  let confirmed = 0;
  for (const { socket, publish } of publishers) {
    socket.write(publish);
    socket.on('data', (data) => {
      if (!data.includes('RECEIPT')) throw new Error(`RabbitMQ refused a publish: ${data.toString()}`);
      confirmed++;
      socket.write(publish);
    });
  }
  await sleep(seconds * 1000);
  for (const { socket } of publishers) socket.destroy();
  return confirmed / seconds;
}

export async function rabbitmq({ rounds, seconds }: Plan): Promise<void> {
  const [port, exchange] = [await startRabbitMq(), await startExchange()];
  const ours = async (): Promise<number> =>
    (await runWrk({ server: exchange.service, requests: publishes(exchange) }, seconds)).perSecond;
  const pairs = await paired(rounds, ours, () => publishTo(port, seconds));
  report("1 KiB publish, beside RabbitMQ's quorum queues", 'a second', pairs, `both sync; ${await syncTime()}`);
}
