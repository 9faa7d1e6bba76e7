import { randomUUID } from 'node:crypto';
import { eventually, sql } from '@waypost/testing';
import pg from 'pg';
import fc from 'fast-check';
import { idsIn, metric, newIds, outcome, partnerOf, payloadFiles, startExchange, V3 } from './exchange.js';

const one = await startExchange({ '.sweep-interval': '1s' });
const two = await startExchange({ ...one.shared, '.sweep-interval': '1s', '.partners.known-only': true });
const onBoth = (bpId = randomUUID()) => [partnerOf(one, bpId), partnerOf(two, bpId)];
const TIME = expect.stringMatching(/Z$/);

test('a partner shows what waits for it, and when it last polled and uploaded', async () => {
  const [[here], [old, young]] = [onBoth(), newIds(2)];
  expect(outcome(await here.describe())).toBe('404 PARTNER_NOT_FOUND');
  for (const id of [old, young, young]) await here.publish(id, 'abc');
  await here.upload(old, 'a');
  await here.poll();
  await sql(one.databaseUrl, `UPDATE outbound_message SET sent_at = '2026-01-01Z' WHERE message_id = $1`, [old]);
  const described = await eventually('all is recorded', () =>
    here.describe().then(({ json }) => json.lastPollAt && json.overdue && json),
  );
  expect(described).toEqual({
    bpId: here.bpId,
    waiting: 2,
    overdue: 1,
    waitingBytes: 6,
    inboundBytes: 1,
    oldestWaitingAt: '2026-01-01T00:00:00.000Z',
    lastPollAt: TIME,
    lastUploadAt: TIME,
    suspended: false,
    closed: false,
  });
});

test('whatever happens to messages at once, the counts are those of their statuses', async () => {
  const steps = fc.array(
    fc.tuple(fc.constantFrom('publish', 'publish', 'download', 'answer', 'withdraw', 'erase'), fc.nat(4)),
    { minLength: 10, maxLength: 30 },
  );
  const property = fc.asyncProperty(steps, async (calls) => {
    const [[here], ids] = [onBoth(), newIds(5)];
    for (const n of [0, 1, 2]) await here.publish(ids[n], 'x'.repeat(n));
    const argumentsOf = (call, n) =>
      ({ publish: [ids[n], 'x'.repeat(n)], answer: [ids[n], { outcome: 'REJECTED' }], erase: ['outbound', ids[n]] })[
        call
      ] ?? [ids[n]];
    const answers = await Promise.all(calls.map(([call, n]) => here[call](...argumentsOf(call, n))));
    expect(answers.filter(({ status }) => status >= 500)).toEqual([]);
    const [{ counted, actual }] = await sql(
      one.databaseUrl,
      `SELECT (SELECT ARRAY[waiting, waiting_bytes] FROM tally WHERE bp_id = $1) AS counted, ARRAY[count(*), coalesce(sum(size), 0)]::bigint[] AS actual
       FROM outbound_message WHERE message_id = ANY ($2) AND status = 'WAITING'`,
      [here.bpId, ids],
    );
    expect(counted).toEqual(actual);
  });
  await fc.assert(property, { seed: 5, numRuns: 25 });
});

test('the list is paged in the order of the ids', async () => {
  const [here] = onBoth();
  for (const bpId of ['~c', '~a', '~b']) await partnerOf(one, bpId).configure({});
  const page = async (after) => (await here.operate('GET', '/partners', { query: { after, size: 2 } })).json;
  const first = await page('~');
  expect([first.partners.map(({ bpId }) => bpId), await page(first.next)]).toEqual([
    ['~a', '~b'],
    {
      partners: [
        { bpId: '~c', waiting: 0, overdue: 0, waitingBytes: 0, inboundBytes: 0, suspended: false, closed: false },
      ],
    },
  ]);
});

test('a suspension reaches every route, replica and waiting poll, and publishing goes on', async () => {
  const [[here, there], id] = [onBoth(), randomUUID()];
  const waiting = there.poll({ headers: { prefer: 'wait=50' } });
  await eventually('it waits', async () => (await metric(two, 'exchange_waiting_polls')) === 1);
  await here.configure({ suspended: true });
  const refusals = [await waiting];
  expect((await there.publish(id, '<a/>')).status).toBe(201);
  refusals.push(
    await there.poll({ base: V3 }),
    await there.download(id),
    await there.next(id),
    await there.upload(id, 'a'),
  );
  refusals.push(await there.sent(''), await there.answer(id, { outcome: 'REJECTED' }), await here.poll());
  expect(new Set(refusals.map(outcome))).toEqual(new Set(['403 PARTNER_SUSPENDED']));
  await here.configure({ suspended: false });
  await eventually('it is served again', async () => (await there.poll()).status === 200);
  expect(idsIn(await there.poll())).toEqual([id]);
});

test('a quota refuses what would pass it, but no repetition, until something is collected', async () => {
  const [[here], ids, files] = [onBoth(), newIds(6), payloadFiles(one).length];
  await here.configure({ maxInboundBytes: 250_000 });
  const upload = (id, headers) => here.upload(id, Buffer.alloc(100_000), { headers });
  const outcomes = (await Promise.all(ids.map((id) => upload(id, { 'transfer-encoding': 'chunked' })))).map(outcome);
  expect([outcomes.toSorted(), payloadFiles(one).length]).toEqual([
    ['201', '201', ...Array(4).fill('429 QUOTA_EXCEEDED')],
    files + 2,
  ]);
  const [stored, refused] = ['201', '429 QUOTA_EXCEEDED'].map((wanted) => ids[outcomes.indexOf(wanted)]);
  expect([outcome(await upload(stored)), outcome(await upload(refused))]).toEqual(['201', '429 QUOTA_EXCEEDED']);
  await here.collect(stored);
  await eventually('there is room', async () => (await upload(refused)).status === 201);
});

test('each change of a partner is audited once, newest first, and a field that is left out stays', async () => {
  const [here] = onBoth();
  await here.configure({ maxInboundBytes: 5 });
  expect((await here.configure({ suspended: true })).json).toMatchObject({ suspended: true, maxInboundBytes: 5 });
  for (const body of [{ suspended: true }, { maxInboundBytes: null }]) await here.configure(body);
  const first = (await here.operate('GET', '/audit', { query: { size: 2 } })).json;
  const second = (await here.operate('GET', '/audit', { query: { size: 1, after: first.next } })).json;
  const entry = (action, more) => ({
    at: TIME,
    action,
    subject: 'operator',
    name: 'Support desk',
    bpId: here.bpId,
    ...more,
  });
  expect([...first.entries, ...second.entries]).toEqual([
    entry('QUOTA_SET'),
    entry('SUSPENDED'),
    entry('QUOTA_SET', { maxInboundBytes: 5 }),
  ]);
});

test.each([{ suspended: 'yes' }, { maxInboundBytes: -1 }, { maxInboundBytes: 1.5 }, { quota: 1 }])(
  '%j is refused',
  async (body) => {
    expect(outcome(await onBoth()[0].configure(body))).toBe('400 INVALID_REQUEST');
  },
);

test.each([
  ['created', (partner) => partner.configure({})],
  ['seen polling', (partner) => partner.poll()],
  ['seen uploading', (partner) => partner.upload(randomUUID(), 'a')],
])('with known-only, a partner can be published to once it was %s', async (_, introduce) => {
  const [here, there] = onBoth();
  await here.publish(randomUUID(), 'being published to does not count');
  expect(outcome(await there.publish(randomUUID(), 'a'))).toBe('422 UNKNOWN_PARTNER');
  await introduce(here);
  await eventually('it is known', async () => (await there.publish(randomUUID(), 'a')).status === 201);
});

test('further polls write nothing', async () => {
  const [here] = onBoth();
  await here.poll();
  const version = async () =>
    (await sql(one.databaseUrl, 'SELECT xmin::text FROM partner WHERE bp_id = $1', [here.bpId]))[0];
  const first = await eventually('the first is recorded', version);
  for (let count = 0; count < 200; count++) await here.poll();
  expect(await version()).toEqual(first);
});

test('while writes hang, the uploads of a partner with a quota give up their turn at the time limit', async () => {
  const own = await startExchange({ 'datasource.timeout': '1s' });
  const partner = partnerOf(own);
  await partner.configure({ maxInboundBytes: 1000 });
  const gate = new pg.Client(own.databaseUrl);
  await gate.connect();
  await gate.query('BEGIN; SELECT FROM feed FOR UPDATE');
  const outcomes = (await Promise.all(newIds(12).map((id) => partner.upload(id, 'a')))).map(outcome);
  await gate.end();
  expect(outcomes.filter((one) => one === '503 REPLICA_BUSY').length).toBeGreaterThanOrEqual(9);
  expect(outcomes.filter((one) => !one.startsWith('503'))).toEqual([]);
});

describe("a partner's details", () => {
  test('are kept one by one, and null removes them', async () => {
    const partner = partnerOf(one);
    await partner.configure({ name: ' Müller AG ', contact: 'edi@example.org' });
    const { name, contact } = (await partner.configure({ contact: null })).json;
    expect([name, contact]).toEqual(['Müller AG', undefined]);
  });

  test('limit its uploads to its types, on both versions, and the refusal names them', async () => {
    const partner = partnerOf(one);
    await partner.configure({ messageTypes: ['order', 'vat'] });
    const mistyped = { headers: { 'message-type': 'ordre' } };
    const answers = [
      await partner.upload(randomUUID(), '<a/>'),
      await partner.upload(randomUUID(), '<a/>', mistyped),
      await partner.upload(randomUUID(), '<a/>', { ...mistyped, base: '/api/partner/v3/messages' }),
    ];
    expect([answers.map(outcome), answers[1].json.detail]).toEqual([
      ['201', '422 TYPE_NOT_ALLOWED', '422 TYPE_NOT_ALLOWED'],
      expect.stringContaining('order, vat'),
    ]);
  });

  test('close it, which refuses both sides and hides it from the list, until it is opened again', async () => {
    const partner = partnerOf(one);
    const state = async (closed) => {
      await partner.configure({ closed });
      const listed = async (query) =>
        (await partner.operate('GET', '/partners', { query })).text.includes(partner.bpId);
      return [
        outcome(await partner.poll()),
        outcome(await partner.publish(randomUUID(), 'a')),
        await listed(),
        await listed({ closed: 'true' }),
      ];
    };
    expect([await state(true), await state(false)]).toEqual([
      ['403 PARTNER_SUSPENDED', '422 PARTNER_CLOSED', false, true],
      ['200', '201', true, true],
    ]);
  });
});
