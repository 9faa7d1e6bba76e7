import { once } from 'node:events';
import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { findProgram, freePort, Program, scratchFolder } from '@waypost/testing';
import { PARTNERS, startExchange } from './exchange.js';
import { paired, report, type Plan } from './measure.js';
import { KIB, publishes } from './small-messages.js';
import { syncTime } from './sync-time.js';
import { CONNECTIONS, runWrk } from './wrk.js';

const HELLO = 'CONNECT {"verbose":false}\r\n';
const request = (subject: string, inbox: string, body: string): string =>
  `PUB ${subject} ${inbox} ${body.length}\r\n${body}\r\n`;

/** As with wrk, each connection has one publish under way, and sends the next when that is acknowledged. */
async function publishTo(port: number, seconds: number): Promise<number> {
  let acknowledged = 0;
  const sockets = Array.from({ length: CONNECTIONS }, (_, n) => {
    const publish = request(`mail.p${n % PARTNERS}`, `inbox.${n}`, KIB);
    const socket = connect({ port, host: '127.0.0.1', noDelay: true });
    socket.write(`${HELLO}SUB inbox.${n} 1\r\n${publish}`);
    return socket.on('data', (data) => {
      if (data.includes('PING')) socket.write('PONG\r\n');
      if (data.includes('"error"') || data.includes('-ERR'))
        throw new Error(`NATS refused a publish: ${data.toString()}`);
      if (!data.includes('"seq"')) return;
      acknowledged++;
      socket.write(publish);
    });
  });
  await sleep(seconds * 1000);
  for (const socket of sockets) socket.destroy();
  return acknowledged / seconds;
}

export async function nats({ rounds, seconds }: Plan): Promise<void> {
  const port = await freePort();
  const server = new Program('NATS', [
    findProgram('nats-server') ?? 'nats-server',
    '-js',
    '-sd',
    scratchFolder(),
    '-a',
    '127.0.0.1',
    '-p',
    String(port),
  ]);
  await server.until(() => server.output.includes('Server is ready'));
  const admin = connect(port, '127.0.0.1');
  admin.write(
    `${HELLO}SUB admin 1\r\n${request('$JS.API.STREAM.CREATE.mail', 'admin', '{"name":"mail","subjects":["mail.*"],"storage":"file"}')}`,
  );
  while (!String(await once(admin, 'data')).includes('stream_create_response'));
  admin.destroy();

  const exchange = await startExchange();
  const ours = async (): Promise<number> =>
    (await runWrk({ server: exchange.service, requests: publishes(exchange) }, seconds)).perSecond;
  report(
    '1 KiB publish, beside NATS JetStream',
    'a second',
    await paired(rounds, ours, () => publishTo(port, seconds)),
    `only ours is synced when it is answered; ${await syncTime()}`,
  );
}
