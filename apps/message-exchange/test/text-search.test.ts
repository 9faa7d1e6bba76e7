import { randomUUID } from 'node:crypto';
import { eventually, sql } from '@waypost/testing';
import pg from 'pg';
import { asHeader, idsIn, outcome, partnerOf, startExchange } from './exchange.js';

const exchange = await startExchange({
  '.overdue-after': '3650d',
  '.teams': [
    { name: 'sales', clients: ['sales'], 'message-types': ['order'] },
    { name: 'tax', clients: ['tax'], 'message-types': ['vat'] },
  ],
});
const [acme, other] = ['acme', 'other'].map((bpId) => partnerOf(exchange, bpId, { sub: 'sales' }));
const tax = { headers: partnerOf(exchange, 'acme', { sub: 'tax' }).application };

describe.each([
  ['outbound', 'publish'],
  ['inbound', 'upload'],
])('among %s messages', (direction, put) => {
  const id = `abcdef12${randomUUID().slice(8)}`;
  beforeAll(async () => {
    const headers = {
      'partner-external-reference': asHeader('INV-Ölwerk-50%\\4711'),
      'content-disposition': "attachment; filename*=UTF-8''Rechnung_Ma%CC%88rz.xml",
    };
    await acme[put](id, '<a/>', { headers });
    await acme[put](randomUUID(), '<a/>', { headers: { 'partner-external-reference': 'INV-2' } });
  });

  test.each(['4711', ' inv-öLWERK ', '%\\', 'RECHNUNG_MÄRZ', 'ma\u0308rz.xml', 'ABCDEF12'])(
    '%j finds the one',
    async (q) => {
      expect(idsIn(await acme.search(direction, { q }))).toEqual([id]);
    },
  );

  test.each(['471_', 'INV%4711', 'olwerk', 'bcdef12-', "' OR true --", '4711Rechnung'])(
    '%j finds nothing',
    async (q) => {
      expect((await acme.search(direction, { q })).json).toEqual({ messages: [] });
    },
  );

  test('a text narrows an exact filter', async () => {
    const found = async (q) => idsIn(await acme.search(direction, { q, messageId: id }));
    expect([await found('4711'), await found('4712')]).toEqual([[id], []]);
  });

  test("a team does not find another team's message", async () => {
    expect((await acme.operate('GET', `/${direction}`, { query: { q: '4711' }, ...tax })).json).toEqual({
      messages: [],
    });
  });
});

test('a partner finds only its own uploads', async () => {
  const found = async (partner) => idsIn(await partner.sent('', { query: { q: '4711' } })).length;
  expect([await found(acme), await found(other)]).toEqual([1, 0]);
});

test.each([
  [' ', 'must not be blank'],
  ['x'.repeat(257), 'over the limit of 256'],
])('a text that is blank or too long is refused', async (q, cause) => {
  const answer = await acme.search('outbound', { q });
  expect([outcome(answer), answer.json.detail]).toEqual(['400 INVALID_REQUEST', expect.stringContaining(cause)]);
});

describe('among more messages than one step reads', () => {
  const query = { bpId: 'many', q: 'needle' };
  const needles = Array.from({ length: 12 }, (_, n) => `needle-${(n + 1) * 1001}`);
  const referencesIn = ({ messages }) => messages.map((message) => message.partnerExternalReference);
  beforeAll(() =>
    sql(
      exchange.databaseUrl,
      `INSERT INTO mailbox (bp_id, last_position) VALUES ('many', 13000);
       INSERT INTO outbound_message (mailbox_id, message_id, position, sent_at, expires_at, size, message_type, content_type,
         topic_name, partner_external_reference, sha256, payload, status, tracked)
       SELECT id, gen_random_uuid(), n, '2026-01-31T00:00Z'::timestamptz - n * interval '300 microseconds', now() + interval '1 day', 1,
         'order', 'application/xml', 't', CASE WHEN n % 1001 = 0 THEN 'needle-' ELSE 'hay-' END || n, sha256('x'), 'x',
         CASE WHEN n % 3 = 0 THEN 'DOWNLOADED' ELSE 'ACKNOWLEDGED' END, true
       FROM generate_series(1, 13000) n, mailbox WHERE bp_id = 'many'`,
    ),
  );
  async function allFrom(after, size) {
    const { json } = await acme.search('outbound', { ...query, size, after });
    return [...referencesIn(json), ...(json.next ? await allFrom(json.next, size) : [])];
  }

  test.each([1, 5, 100])('pages of %i give each match once, newest first', async (size) => {
    expect(await allFrom(undefined, size)).toEqual(needles);
  });

  test('when its time is up it says how far it got, names no message, and can go on', async () => {
    const holder = new pg.Client(exchange.databaseUrl);
    await holder.connect();
    await holder.query('BEGIN; LOCK outbound_status');
    const asking = acme.search('outbound', query);
    const hasWaited = `SELECT FROM pg_stat_activity WHERE query LIKE '%AS reach%' AND wait_event_type = 'Lock' AND now() - query_start > '2 s'`;
    await eventually('its time is up', async () => (await sql(exchange.databaseUrl, hasWaited)).length > 0);
    await holder.end();
    const { json } = await asking;
    expect([referencesIn(json), json.next]).toEqual([needles.slice(0, 3), expect.stringContaining('_00000000-')]);
    expect(json.searchedUntil).toMatch(/^2026-01-30T23:59:59\./);
    expect(await allFrom(json.next, 100)).toEqual(needles.slice(3));
  });
});

test('erased messages are found apart from the others', async () => {
  const [partner, kept, erased] = [partnerOf(exchange, 'erasing', { sub: 'sales' }), randomUUID(), randomUUID()];
  for (const id of [kept, erased]) await partner.publish(id, '<a/>');
  await partner.erase('outbound', erased);
  const found = async (wanted) => idsIn(await partner.search('outbound', { bpId: 'erasing', erased: wanted }));
  expect([await found('true'), await found('false')]).toEqual([[erased], [kept]]);
});
