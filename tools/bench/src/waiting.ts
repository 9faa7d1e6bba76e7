import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { begin, cpuSecondsOf, eventually, megabytesOf, send, startKafka } from '@waypost/testing';
import { INTERNAL_API, PARTNER_API, PARTNERS, startExchange, type Exchange } from './exchange.js';
import { expectStatus, median, millisecondsOf, paired, report, type Plan } from './measure.js';

const WAITING = 5000;
const WAKES = 100;

interface Side {
  exchange: Exchange;
  wake: () => Promise<number>;
}

/** `others` polls wait throughout, spread over the 50 partners, for a topic that gets no message. */
async function sideWith(others: number): Promise<Side> {
  const exchange = await startExchange({ 'messageexchange.limits.max-wait': '1h' });
  const { url } = exchange.service;
  const tokens = Array.from({ length: PARTNERS }, (_, partner) => exchange.partnerToken(partner));
  const poll = (partner: number, topicName: string): Promise<{ text: string }> => {
    const { request, answer } = begin(`${url}${PARTNER_API}`, {
      query: { topicName },
      headers: { authorization: tokens[partner], 'bp-id': `p${partner}`, prefer: 'wait=3600' },
    });
    request.end();
    return answer;
  };
  const publish = (partner: number, id: string): ReturnType<typeof send> => {
    const headers = {
      authorization: exchange.applicationToken,
      'bp-id': `p${partner}`,
      'message-type': 't',
      'content-type': 'application/xml',
    };
    return send(`${url}${INTERNAL_API}/${id}`, { method: 'PUT', query: { topicName: id }, headers, body: '<a/>' });
  };
  for (let n = 0; n < others; n++) {
    poll(n % PARTNERS, `quiet-${n}`).catch(() => undefined);
    if (n % 100 === 0) await sleep(20);
  }
  await eventually('they wait', async () =>
    (await send(`${url}/metrics`)).text.includes(`exchange_waiting_polls ${others}\n`),
  );

  async function wake(): Promise<number> {
    const times = [];
    for (let n = 0; n < WAKES; n++) {
      const id = randomUUID();
      const woken = poll(n % PARTNERS, id);
      await sleep(15);
      const publishing = publish(n % PARTNERS, id);
      times.push(await millisecondsOf(() => woken));
      expectStatus(await publishing, 201);
      if (!(await woken).text.includes(id)) throw new Error('The poll was answered without its message.');
    }
    return median(times);
  }
  return { exchange, wake };
}

export async function waiting({ rounds }: Plan): Promise<void> {
  const [crowded, alone] = [await sideWith(WAITING - 1), await sideWith(0)];
  const pairs = await paired(rounds, crowded.wake, alone.wake);
  report(
    'Publish to woken poll with 5,000 waiting, beside one',
    'ms',
    pairs,
    `peak ${Math.round(megabytesOf(crowded.exchange.service.program.pid, 'VmHWM'))} MB`,
  );
}

export async function idle(): Promise<void> {
  const [seconds, kafka] = [20, await startKafka()];
  const { service, partnerToken } = await startExchange({ 'kafka.bootstrap-servers': [kafka.address] });
  const headers = {
    authorization: partnerToken(0),
    'bp-id': 'p0',
    'message-type': 't',
    'content-type': 'application/xml',
  };
  await send(`${service.url}${PARTNER_API}/${randomUUID()}`, { method: 'PUT', headers, body: '<a/>' });
  await eventually('it has used the broker', async () => (await kafka.events('b2b-message-received')).length);
  // V8 tidies its heap once, some seconds after a start.
  await sleep(15_000);
  const before = cpuSecondsOf(service.program.pid);
  await sleep(seconds * 1000);
  console.log(
    `Idle, connected to a broker: ${(((cpuSecondsOf(service.program.pid) - before) / seconds) * 100).toFixed(1)}% of one core`,
  );
}
