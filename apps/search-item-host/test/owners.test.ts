import { randomUUID } from 'node:crypto';
import { sql } from '@waypost/testing';
import fc from 'fast-check';
import { as, indexType, outcome, READ, startHost } from './host.js';

const host = await startHost({
  'searchitem.fixed-owner': true,
  'searchitem.index-types': [indexType('Order', 1, { a: 'a' })],
});
const store = async (id, version, more = {}) => outcome(await host.put('Order', id, { version, object: {}, ...more }));
const purgeFinally = (id) => host.remove('Order', id, { purge: true, final: true });
const outcomesOf = ({ json }) => json.results.map(({ status, code }) => [status, code].filter(Boolean).join(' '));

describe('with fixed-owner', () => {
  test.each([
    [{ tenant: 'a' }, { tenant: 'a' }, '201'],
    [{ tenant: 'a' }, { tenant: 'b' }, '409 OWNER_CONFLICT'],
    [{ tenant: 'a' }, { tenant: null }, '409 OWNER_CONFLICT'],
    [{}, { tenant: 'a' }, '409 OWNER_CONFLICT'],
    [{ tenant: 'a', bp_id: 'p' }, { tenant: 'a' }, '409 OWNER_CONFLICT'],
    [{ bp_id: 'p' }, { bp_id: 'P', modified: '2000-01-01T00:00:00Z' }, '409 OWNER_CONFLICT'],
  ])('an object of %j answers a version of %j with %s', async (first, second, expected) => {
    const id = randomUUID();
    await store(id, '1', first);
    expect(await store(id, '2', second)).toBe(expected);
  });

  test('a deleted object keeps its owner, and a purged one does not', async () => {
    const id = randomUUID();
    await store(id, '1', { tenant: 'a' });
    await host.remove('Order', id);
    expect(await store(id, '2', { tenant: 'b' })).toBe('409 OWNER_CONFLICT');
    await host.remove('Order', id, { purge: true });
    expect(await store(id, '2', { tenant: 'b' })).toBe('201');
  });

  test('of the tenants that write a new id at once, one gets it', async () => {
    const id = randomUUID();
    const outcomes = await Promise.all(Array.from({ length: 12 }, (_, n) => store(id, `${n}`, { tenant: `${n}` })));
    expect(outcomes.sort()).toEqual(['201', ...Array(11).fill('409 OWNER_CONFLICT')]);
  });
});

describe('a final purge', () => {
  test('erases the versions whatever writes race with it, and outlasts a delete and an ordinary purge', async () => {
    const id = randomUUID();
    const racing = (n) =>
      n === 6 ? purgeFinally(id) : n % 3 ? store(id, `${n}`) : host.remove('Order', id, { purge: true });
    await Promise.all(Array.from({ length: 15 }, (_, n) => racing(n)));
    for (const purge of [false, true]) await host.remove('Order', id, { purge });
    expect(await store(id, 'late')).toBe('410 OBJECT_PURGED');
    expect(await sql(host.databaseUrl, 'SELECT FROM object_version WHERE origin_id = $1', [id])).toEqual([]);
  });

  test('works before the first write, and is a deletion for followers', async () => {
    const id = randomUUID();
    await purgeFinally(id);
    expect(await store(id, '1')).toBe('410 OBJECT_PURGED');
    expect((await host.changes()).json.changes.at(-1)).toMatchObject({ id, deleted: true });
    expect((await host.list('Order')).json.ids).not.toContain(id);
  });

  test("frees the id after the deletions' retention, and the new object does not expire", async () => {
    const id = randomUUID();
    const daysLeft = `SELECT round(extract(epoch FROM purge_at - now()) / 86400)::int AS days FROM business_object WHERE origin_id = $1`;
    await purgeFinally(id);
    expect(await sql(host.databaseUrl, daysLeft, [id])).toEqual([{ days: 90 }]);
    const expire = `UPDATE business_object SET purge_at = now(), created_at = '2001-01-01' WHERE origin_id = $1`;
    await sql(host.databaseUrl, expire, [id]);
    await store(id, '1');
    const { created, modified } = (await host.find('Order', id)).json.origin;
    expect([created, await sql(host.databaseUrl, daysLeft, [id])]).toEqual([modified, [{ days: null }]]);
  });

  test.each([{ final: true }, { purge: true, final: '' }, { purge: true, final: 'maybe' }])(
    'asked for as %j is refused, and deletes nothing',
    async (query) => {
      const id = randomUUID();
      await store(id, '1');
      expect([(await host.remove('Order', id, query)).status, (await host.find('Order', id)).status]).toEqual([
        400, 200,
      ]);
    },
  );
});

describe('a bulk write', () => {
  test('answers and stores exactly as the same writes one by one', async () => {
    const maybe = (...values) => fc.constantFrom(undefined, ...values);
    const inYears = (...years) => maybe(...years.map((year) => `${year}-01-01T00:00:00Z`));
    const write = fc.record({
      id: fc.constantFrom('a', 'b', 'purged'),
      version: fc.constantFrom('1', '2', '3', '4'),
      tenant: maybe(undefined, undefined, 't'),
      created: inYears(2000, 2021),
      modified: inYears(2020, 2021, 2022, 2962),
      object: fc.record({ a: fc.nat(1) }),
    });
    const stateOf = async (id) => {
      const { origin: { version, created = '', modified = '', tenant } = {}, data } = (await host.find('Order', id))
        .json;
      return [version, tenant, data, ...[created, modified].map((time) => (time > '2023' ? 'now' : time))];
    };
    const property = fc.asyncProperty(fc.array(write, { minLength: 4, maxLength: 12 }), async (writes) => {
      const [bulk, single, outcomes] = [randomUUID(), randomUUID(), []];
      for (const start of [bulk, single]) await purgeFinally(`${start}purged`);
      for (const { id, version, ...rest } of writes) outcomes.push(await store(single + id, version, rest));
      const objects = writes.map(({ id, ...rest }) => ({ id: bulk + id, ...rest }));
      expect(outcomesOf(await host.putMany('Order', objects))).toEqual(outcomes);
      for (const id of ['a', 'b']) expect(await stateOf(bulk + id)).toEqual(await stateOf(single + id));
    });
    await fc.assert(property, { seed: 26, numRuns: 25 });
  });

  test('refuses only the objects that are wrong, and names each fault', async () => {
    const entries = [
      '{"id":"n","version":"1","object":{"a":[12345678901234567890]}}',
      '{"id":"good \\"{,}\\\\ ü","version":"1","object":{"a":"12345678901234567890"}}',
      '{"id":" ","version":"1","object":{}}',
      '{"id":"\\uffff","version":"1","object":{}}',
      '{"id":"u","version":"1","bpId":"x","object":{}}',
      '{"id":"z","version":"1","object":{"a":"\\u0000"}}',
    ];
    const { results } = (await host.putMany('Order', `{"objects":[${entries.join()}]}`)).json;
    const refused = (id, detail) => ({
      id,
      status: 400,
      code: 'INVALID_REQUEST',
      detail: expect.stringContaining(detail),
    });
    expect(results).toEqual([
      refused('n', 'would not keep its digits'),
      { id: 'good "{,}\\ ü', status: 201 },
      refused(' ', 'Field id must not be blank'),
      refused('\uffff', 'Field id holds a control character'),
      refused('u', 'unknown field bpId'),
      refused('z', 'Field object.a holds a NUL'),
    ]);
    expect((await host.find('Order', results[1].id)).json.data).toEqual({ a: '12345678901234567890' });
  });

  test.each([
    ['Order', '[]', 'The body must be an object'],
    ['Order', '{"objects":[],"purge":true}', 'unknown field purge'],
    ['Order', '{"objects":[{"id":1}]}', 'Field objects[0].id must be a string'],
    ['Order', Array(1001).fill({ id: 'a' }), 'over the limit of 1000 objects'],
    ['Order', Buffer.from('{"objects":[{"id":"\xfc"}]}', 'latin1'), 'not valid UTF-8'],
    ['Order?final=true', [], 'Query parameter final is not known'],
    ['order', [], 'not a known index type'],
    ['B2BMessage', [], 'come from events only'],
  ])('to %s is refused as a whole (%#)', async (type, body, detail) => {
    expect((await host.putMany(type, body)).json).toMatchObject({
      status: 400,
      detail: expect.stringContaining(detail),
    });
  });

  test('needs the write role', async () => {
    expect(outcome(await host.putMany('Order', [], as(READ)))).toBe('403 FORBIDDEN');
  });

  test('does not deadlock with another that has the same ids in the opposite order', async () => {
    const ids = Array.from({ length: 1000 }, () => randomUUID());
    const writeAll = (order, version) =>
      host.putMany(
        'Order',
        order.map((id) => ({ id, version, object: {} })),
      );
    const answers = await Promise.all(
      [ids, ids.toReversed(), ids, ids.toReversed()].map((order, n) => writeAll(order, `${n}`)),
    );
    expect(answers.flatMap(outcomesOf)).toEqual(Array(4000).fill('201'));
  });
});

test('without OpenSearch, a search says that indexing is off', async () => {
  expect(outcome(await host.search('Order'))).toBe('404 INDEXING_OFF');
});

test("with fixed-owner, freeing a misdated object brings back no earlier owner's version", async () => {
  const id = randomUUID();
  await store(id, '1', { tenant: 'b', modified: '2020-01-01T00:00:00Z' });
  await store(id, '2', { tenant: 'b' });
  await sql(
    host.databaseUrl,
    `UPDATE object_version SET origin = '{"tenant":"a"}' WHERE origin_id = '${id}' AND version = '1';
     UPDATE object_version SET created_at = '2062-01-01Z' WHERE origin_id = '${id}' AND version = '2'`,
  );
  await store(id, '0', { tenant: 'b', modified: '2019-01-01T00:00:00Z' });
  expect((await host.find('Order', id)).json.origin.tenant).toBe('b');
});
