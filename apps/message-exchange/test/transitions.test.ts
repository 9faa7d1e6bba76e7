import { randomUUID } from 'node:crypto';
import { Database } from '@waypost/database';
import { atStop, newDatabase } from '@waypost/testing';
import fc from 'fast-check';
import pg from 'pg';
import { DeliveryRepository } from '../src/messages/store/delivery/delivery.repository.js';
import { RemovalRepository } from '../src/messages/store/delivery/removal.repository.js';
import { ScanRepository } from '../src/messages/store/delivery/scan.repository.js';
import { ExpiryRepository } from '../src/messages/store/retention/expiry.repository.js';
import { InboundRepository } from '../src/messages/store/storing/inbound.repository.js';
import { OutboundRepository } from '../src/messages/store/storing/outbound.repository.js';
import { MESSAGE_ENTITIES } from '../src/messages/store/tables/message.entities.js';
import { overdueAfterOf } from '../src/messages/store/tables/times-by-type.js';
import { TRANSITIONS, UNCOLLECTED } from '../src/messages/transitions.js';
import { MIGRATIONS } from '../src/migrations/index.js';
import { LoosePayload } from '../src/payloads/loose-payload.entity.js';

const datasource = { url: await newDatabase(), poolSize: 4, timeout: 15_000 };
const database = await Database.open(datasource, {
  entities: [...MESSAGE_ENTITIES, LoosePayload],
  migrations: MIGRATIONS,
});
const client = new pg.Client(datasource.url);
await client.connect();
atStop(() => Promise.all([database.onApplicationShutdown(), client.end()]));

const settings = {
  datasource,
  messageexchange: {
    retention: 86_400_000,
    overdueAfter: 0,
    messageTypes: [{ name: 't', receiptRequired: true }],
    malwarescan: { enabled: false },
  },
};
const stores = {
  outbound: new OutboundRepository(settings, database),
  inbound: new InboundRepository(settings, database),
};
const [deliveries, removals] = [new DeliveryRepository(settings, database), new RemovalRepository(database)];
const [scans, expiry] = [new ScanRepository(settings, database), new ExpiryRepository(database)];

const one = async (text, ...values) => (await client.query(text, values)).rows[0];

async function stateOf(direction, { messageId }) {
  const row = await one(
    `SELECT *, coalesce(expires_at > now(), true) AS lasts FROM ${direction}_message WHERE message_id = $1`,
    messageId,
  );
  const facts = {
    available: !row.swept && row.lasts,
    swept: row.swept,
    started: row.download_started,
    downloaded: row.downloaded_at !== null,
    erased: row.erased_at !== null,
    deliverable: [undefined, 'NOT_SCANNED', 'NO_THREATS_FOUND'].includes(row.scan_status),
    tracked: row.tracked,
  };
  return { status: row.status, facts };
}

function statusAfter(event, { status, facts }) {
  const fits = ({ on, from, when }) =>
    on === event && from.includes(status) && Object.entries(when).every(([fact, holds]) => facts[fact] === holds);
  const row = TRANSITIONS.find(fits);
  if (row) used.add(row);
  return row?.to ?? status;
}
const used = new Set();

async function verdict(message, status) {
  const claim = (await scans.claimDue(100, true)).find(({ messageId }) => messageId === message.messageId);
  return claim && scans.decide(claim, { status });
}

/** Those that are named like an event are one. Each of the others only changes a fact. */
const STEPS = {
  start: (direction, message) => deliveries.startDownload(direction, { ...message, askedBytes: 1 }),
  download: (direction, message) => deliveries.finishDownloads(direction, [message]),
  acknowledge: (direction, message) => deliveries.answer(direction, message, { outcome: 'ACKNOWLEDGED' }),
  reject: (direction, message) => deliveries.answer(direction, message, { outcome: 'REJECTED' }),
  withdraw: (direction, message) => direction === 'outbound' && removals.withdraw(message, { subject: 'test' }),
  erase: (direction, message) => removals.erase(direction, message, { subject: 'test' }),
  block: async (direction, message) =>
    direction === 'inbound' && (await scans.markPending(message.messageId)) && verdict(message, 'THREATS_FOUND'),
  unblock: async (direction, message) =>
    direction === 'inbound' && (await scans.markPending(message.messageId)) && verdict(message, 'NO_THREATS_FOUND'),
  'wait too long': (direction) => expiry.reportOverdue(direction, overdueAfterOf(settings.messageexchange)),
  'miss its receipt': (direction) => expiry.reportUnanswered(direction),
  'run out': (direction, { messageId }) =>
    one(`UPDATE ${direction}_message SET expires_at = least(expires_at, now()) WHERE message_id = $1`, messageId),
  sweep: (direction) => expiry.emptyExpired(direction),
  expire: (direction) => expiry.reportExpired(direction),
};

async function stored(direction, isTracked) {
  const message = { bpId: randomUUID(), messageId: randomUUID() };
  const payload = { size: 1, sha256: '00', bytes: Buffer.from('a'), key: null };
  await stores[direction].insert({ ...message, messageType: 't', contentType: 'a/b', topicName: 't' }, payload);
  if (isTracked) return message;
  await one(
    `UPDATE ${direction}_message SET status = 'UNKNOWN', tracked = false, download_started = true WHERE message_id = $1`,
    message.messageId,
  );
  await one('DELETE FROM tally WHERE bp_id = $1', message.bpId);
  return message;
}

test('whatever happens to a message, its status follows the table, and so do its feed, its count and its listing', async () => {
  const steps = fc.array(fc.constantFrom(...Object.keys(STEPS)), { minLength: 4, maxLength: 12, size: 'max' });
  const isTracked = fc.constantFrom(true, true, true, false);
  const property = fc.asyncProperty(
    fc.constantFrom('outbound', 'inbound'),
    isTracked,
    steps,
    async (direction, tracked, names) => {
      const [message, history] = [await stored(direction, tracked), []];
      for (const name of names) {
        const before = await stateOf(direction, message);
        const happened = await STEPS[name](direction, message);
        const status = happened ? statusAfter(name, before) : before.status;
        expect([name, (await stateOf(direction, message)).status]).toEqual([name, status]);
        if (status !== before.status) history.push(status);
      }
      const { status } = await stateOf(direction, message);
      const kept = `SELECT ARRAY(SELECT status FROM status_change WHERE bp_id = $1 ORDER BY position) AS history,
      ARRAY(SELECT status FROM ${direction}_status WHERE message_id = $2) AS listed,
      (SELECT coalesce(sum(waiting), 0)::int FROM tally WHERE bp_id = $1) AS waiting`;
      expect(await one(kept, message.bpId, message.messageId)).toEqual({
        history,
        listed: [status],
        waiting: Number(UNCOLLECTED.includes(status)),
      });
    },
  );
  const examples = [
    ['outbound', true, ['start', 'download', 'miss its receipt', 'erase', 'miss its receipt']],
    ['inbound', true, ['start', 'download', 'miss its receipt', 'reject']],
    ['inbound', false, ['block', 'unblock']],
    ['inbound', true, ['block', 'unblock']],
    ['inbound', true, ['start', 'download', 'block', 'unblock']],
    ['outbound', true, ['start', 'run out', 'sweep', 'expire', 'acknowledge']],
    ['outbound', true, ['start', 'run out', 'sweep', 'expire', 'reject']],
  ];
  await fc.assert(property, { seed: 22, numRuns: 200, examples });
  expect(TRANSITIONS.filter((row) => !used.has(row))).toEqual([]);
});

test('nothing leaves a receipt or a withdrawal, and nothing that may have been sent is withdrawn', () => {
  const final = ['ACKNOWLEDGED', 'REJECTED', 'WITHDRAWN'];
  expect(TRANSITIONS.filter(({ from }) => from.some((status) => final.includes(status)))).toEqual([]);
  expect(TRANSITIONS.filter(({ to, when }) => to === 'WITHDRAWN' && when.started !== false)).toEqual([]);
});
