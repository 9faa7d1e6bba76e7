import { randomUUID } from 'node:crypto';
import { connect, type Socket } from 'node:net';
import { send, sql, startS3, type Answer } from '@waypost/testing';
import pg from 'pg';
import { INTERNAL_API, PARTNER_API, seedOneMailbox, startExchange, type Exchange } from '../exchange.js';
import type { Plan } from '../measure.js';
import { rawRequest } from '../wrk.js';
import { ordinaryXml } from '../xml.js';
import { clients, compare, holding, reportPeak, together, untilStopped, type Load, type Scenario } from './scenario.js';

const V3 = '/api/partner/v3/messages';
const DESCRIBED = { 'message-type': 'order', 'content-type': 'application/xml' };
const [QUIET, FILTERING, LISTING, TAGGING, ATTRIBUTING, PARSING, LOCKED, STALLING] = [0, 1, 2, 3, 4, 5, 6, 7];

function callsOn({ service, partnerToken, applicationToken }: Exchange): {
  upload: (partner: number, api: string, body: Buffer) => Promise<Answer>;
  publish: (partner: number) => Promise<Answer>;
  /** Sends a request, and reads no answer. */
  open: (partner: number, line: string, headers?: Record<string, string>, body?: Buffer) => Socket;
} {
  const tokens = Array.from({ length: STALLING + 4 }, (_, partner) => partnerToken(partner));
  const as = (partner: number): Record<string, string> => ({
    authorization: tokens[partner] ?? '',
    'bp-id': `p${partner}`,
  });
  return {
    upload: (partner, api, body) =>
      send(`${service.url}${api}/${randomUUID()}`, { method: 'PUT', headers: { ...as(partner), ...DESCRIBED }, body }),
    publish: (partner) =>
      send(`${service.url}${INTERNAL_API}/${randomUUID()}?topicName=t`, {
        method: 'PUT',
        headers: { ...as(partner), ...DESCRIBED, authorization: applicationToken },
        body: '<a/>',
      }),
    open(partner, line, headers = {}, body = Buffer.alloc(0)) {
      const socket = connect(Number(new URL(service.url).port), '127.0.0.1').on('error', () => undefined);
      socket.pause().write(rawRequest(line, { ...as(partner), ...headers }));
      socket.write(body);
      return socket;
    },
  };
}

function scenariosOn(exchange: Exchange): Scenario[] {
  const { upload, publish, open } = callsOn(exchange);
  const probe = {
    url: `${exchange.service.url}${PARTNER_API}?topicName=none`,
    headers: { authorization: exchange.partnerToken(QUIET), 'bp-id': `p${QUIET}` },
  };
  const publishing = {
    url: `${exchange.service.url}${INTERNAL_API}/{id}?topicName=t`,
    headers: { ...probe.headers, ...DESCRIBED, authorization: exchange.applicationToken },
    body: '<a/>',
  };
  const many = (count: number, one: (index: number) => Socket): Load =>
    holding(() => Array.from({ length: count }, (_, at) => one(at)));
  const waiting = (filters: string): Load =>
    together(
      many(150, () => open(FILTERING, `GET ${PARTNER_API}?${filters}`, { prefer: 'wait=60' })),
      clients(1, 100, () => publish(FILTERING)),
    );
  const uploading = (count: number, first: number, api: string, body: Buffer, length = body.length): Load =>
    many(count, (at) =>
      open(first + (at >> 6), `PUT ${api}/${randomUUID()}`, { ...DESCRIBED, 'content-length': String(length) }, body),
    );
  const [tiny, document] = [Buffer.from('<a/>'), ordinaryXml(4_000_000)];
  const attributes = Array.from({ length: 9800 }, (_, at) => ` ${`ა${at}`.padEnd(1000, 'x')}=""`);
  const lock: Load = async (stop) => {
    const holder = new pg.Client(exchange.databaseUrl);
    await holder.connect();
    await holder.query(`BEGIN; SELECT FROM mailbox WHERE bp_id = 'p${LOCKED}' FOR UPDATE`);
    await untilStopped(stop).then(() => holder.end());
  };
  const toLocked = clients(8, 500, () => publish(LOCKED));
  return [
    {
      abuse: '150 waiting polls with two filters among 1,000,000',
      probe,
      abusive: waiting('topicName=v0&groupId=v1'),
      benign: waiting('topicName=none'),
    },
    {
      abuse: '150 long lists that are not read',
      probe,
      abusive: many(150, () => open(LISTING, `GET ${PARTNER_API}?size=2000`)),
      benign: many(150, () => open(LISTING, `GET ${PARTNER_API}?size=1`)),
    },
    {
      abuse: '64 version 3 uploads that stall in a name',
      probe,
      abusive: uploading(64, TAGGING, V3, Buffer.from(`<a${`ა${'x'.repeat(8000)}`.repeat(1230)}`), 1e8),
      benign: uploading(64, TAGGING, V3, tiny),
    },
    {
      abuse: '64 version 3 uploads that stall after 9,800 attributes',
      probe,
      abusive: uploading(64, ATTRIBUTING, V3, Buffer.from(`<a${attributes.join('')}`), 1e8),
      benign: uploading(64, ATTRIBUTING, V3, tiny),
    },
    {
      abuse: 'four partners with 64 stalled uploads each',
      probe,
      abusive: uploading(256, STALLING, PARTNER_API, Buffer.alloc(5_000_000), 1e8),
      benign: uploading(256, STALLING, PARTNER_API, tiny),
    },
    {
      abuse: 'sixteen 4 MB documents on version 3',
      probe,
      abusive: clients(16, 2000, () => upload(PARSING, V3, document)),
      benign: clients(16, 2000, () => upload(PARSING, PARTNER_API, document)),
    },
    { abuse: 'a locked mailbox', probe: publishing, abusive: together(lock, toLocked), benign: toLocked },
  ];
}

export async function exchangeNeighbours(plan: Plan): Promise<void> {
  const exchange = await startExchange({ 'messageexchange.storage.s3': (await startS3()).settings });
  await seedOneMailbox(exchange.databaseUrl, FILTERING, 1_000_000);
  await seedOneMailbox(exchange.databaseUrl, LISTING, 2000, JSON.stringify({ a: 'x'.repeat(6000) }));
  await seedOneMailbox(exchange.databaseUrl, LOCKED, 1);
  await sql(exchange.databaseUrl, 'CHECKPOINT');
  const scenarios = scenariosOn(exchange);
  const [first] = scenarios;
  if (!first) return;
  const [abusive, benign] = [
    together(...scenarios.map((one) => one.abusive)),
    together(...scenarios.map((one) => one.benign)),
  ];
  for (const scenario of [...scenarios, { ...first, abuse: 'all of them together', abusive, benign }])
    await compare(scenario, plan);
  reportPeak('the exchange', exchange.service, 1024);
}
