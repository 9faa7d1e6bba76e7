import { randomUUID } from 'node:crypto';
import { eventually, PostgresPair, sql } from '@waypost/testing';
import fc from 'fast-check';
import pg from 'pg';
import { as, indexType, outcome, READ, startHost, WRITE } from './host.js';

const TYPES = ['Order', 'Note', 'Quiet'];
const settings = { 'searchitem.index-types': TYPES.map((type) => indexType(type, 1, { title: 'title' })) };
const host = await startHost({ ...settings, 'searchitem.changes.max-waiting': 2 });
const store = (id, version, on = host, type = 'Order') => on.put(type, id, { version, object: {} });

async function follow(on, query = {}, seen = []) {
  const { changes } = (await on.changes({ ...query, after: seen.at(-1)?.position ?? query.after })).json;
  return changes.length > 0 ? follow(on, query, [...seen, ...changes]) : seen;
}
const head = async () => (await follow(host)).at(-1)?.position;
const brief = (changes) => changes.map(({ id, version, deleted }) => `${id} ${deleted ? 'deleted' : version}`);

test("the feed has each object's last change, of one type or of all", async () => {
  const after = await head();
  for (const [id, version] of ['a1', 'b1', 'c1', 'a2']) await store(id, version);
  await store('a', '7', host, 'Note');
  await host.remove('Order', 'b');
  await host.remove('Order', 'c', { purge: true });
  expect(brief(await follow(host, { after, type: 'Order', size: 1 }))).toEqual(['a 2', 'b deleted', 'c deleted']);
  expect((await follow(host, { after })).slice(1, 3)).toEqual([
    { position: expect.stringMatching(/^\d+$/), type: 'Note', id: 'a', version: '7', deleted: false },
    { position: expect.stringMatching(/^\d+$/), type: 'Order', id: 'b', deleted: true },
  ]);
});

test('what changes nothing is not listed, and a restore or an expiry is', async () => {
  const [kept, restored, expiring] = [randomUUID(), randomUUID(), randomUUID()];
  for (const id of [kept, restored, expiring]) await store(id, '1');
  await host.remove('Order', restored);
  const after = await head();
  await Promise.all([store(kept, '1'), host.remove('Order', restored), host.remove('Order', 'never')]);
  expect(await follow(host, { after })).toEqual([]);
  await store(restored, '1');
  await sql(host.databaseUrl, 'UPDATE business_object SET purge_at = now() WHERE origin_id = $1', [expiring]);
  await eventually('it has expired', async () => (await follow(host, { after })).length === 2);
  expect(brief(await follow(host, { after }))).toEqual([`${restored} 1`, `${expiring} deleted`]);
});

test('a follower ends with the live objects, while two replicas write and some commits are slow', async () => {
  const replicas = [await startHost(settings)];
  const [{ databaseUrl }] = replicas;
  replicas.push(await startHost({ ...settings, 'datasource.url': databaseUrl }));
  await sql(
    databaseUrl,
    `CREATE FUNCTION linger() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(0.03); RETURN NULL; END';
     CREATE TRIGGER linger AFTER INSERT ON object_change FOR EACH ROW WHEN (NEW.position % 7 = 0) EXECUTE FUNCTION linger()`,
  );
  const steps = fc.sample(fc.tuple(fc.nat(150), fc.nat(5)), { seed: 17, numRuns: 400 }).entries();
  const write = async () => {
    for (const [n, [id, kind]] of steps) {
      const replica = replicas[n % 2];
      const answer = await (kind > 1
        ? store(`${id}`, `${n}`, replica)
        : replica.remove('Order', `${id}`, { purge: kind }));
      expect(answer.status).toBeLessThan(300);
    }
  };
  let [writing, after] = [true, undefined];
  const writers = Promise.all(Array.from({ length: 12 }, write)).finally(() => (writing = false));
  const followed = new Map();
  for (let last = false; !last;) {
    last = !writing;
    for (const change of await follow(replicas[0], { after })) {
      followed.set(change.id, change.version);
      after = change.position;
    }
  }
  await writers;
  const live = await sql(databaseUrl, 'SELECT origin_id, current_version FROM business_object WHERE NOT deleted');
  expect(live.length).toBeGreaterThan(50);
  expect([...followed].filter(([, version]) => version).sort()).toEqual(live.map(Object.values).sort());
});

test('a write that stays open holds up no other, and is listed after them', async () => {
  const [slow, quick] = [randomUUID(), randomUUID()];
  await store(slow, '1');
  const [after, writer] = [await head(), new pg.Client(host.databaseUrl)];
  await writer.connect();
  await writer.query(`BEGIN; UPDATE business_object SET deleted = true WHERE origin_id = '${slow}'`);
  await store(quick, '1');
  await writer.query('COMMIT').finally(() => writer.end());
  expect(brief(await follow(host, { after }))).toEqual([`${quick} 1`, `${slow} deleted`]);
});

test('a poll waits for a change of its type, and a caller has only so many waiting', async () => {
  const [after, id] = [await head(), randomUUID()];
  const polls = [1, 2, 3].map(() => host.changes({ after, type: 'Note' }, { prefer: 'wait=600' }));
  expect(outcome(await Promise.race(polls))).toBe('429 TOO_MANY_WAITING_POLLS');
  await store(id, '1');
  await store(id, '2', host, 'Note');
  const answered = (await Promise.all(polls)).filter(({ status }) => status === 200);
  expect(answered.map(({ json, headers }) => [brief(json.changes), headers['preference-applied']])).toEqual(
    Array(2).fill([[`${id} 2`], 'wait=60']),
  );
  expect((await host.changes({ after: await head() }, { prefer: 'wait=1' })).json).toEqual({ changes: [] });
});

test('a position from before a forgotten deletion is refused, but not one of a follower that starts afresh', async () => {
  const own = await startHost(settings);
  await store('quiet', '1', own, 'Quiet');
  for (const id of ['a', 'b', 'gone', 'c']) await store(id, '1', own);
  const [quiet, a] = await follow(own);
  await own.remove('Order', 'gone');
  const upToDate = (await follow(own)).at(-1).position;
  await sql(own.databaseUrl, `UPDATE object_change SET changed_at = now() - interval '89 days'`);
  const early = (await own.changes({ size: 1 })).json.changes;
  await sql(own.databaseUrl, `UPDATE object_change SET changed_at = now() - interval '91 days'`);
  await eventually(
    'it is forgotten',
    async () => outcome(await own.changes({ after: a.position })) === '400 POSITION_EXPIRED',
  );

  expect(brief(await follow(own, { size: 1 }))).toEqual(['quiet 1', 'a 1', 'b 1', 'c 1']);
  expect(brief(await follow(own, { size: 1 }, early))).toEqual(['quiet 1', 'a 1', 'b 1', 'c 1']);
  expect(outcome(await own.changes({ after: quiet.position, type: 'Quiet' }))).toBe('200');
  expect(outcome(await own.changes({ after: upToDate }))).toBe('200');
});

test('after a failover that lost changes, their positions are refused and never given out again', async () => {
  const postgres = await PostgresPair.start();
  const own = await startHost({ ...settings, 'datasource.url': postgres.url });
  await store('kept', '1', own);
  await postgres.cutOffStandby();
  for (let n = 0; n < 40; n++) await store(`lost${n}`, '1', own);
  const [kept, ...lost] = await follow(own);
  await postgres.failOver();
  await eventually('it writes again', async () => (await store('new', '1', own)).status === 201);
  for (const { position } of [lost[0], lost.at(-1)])
    expect(outcome(await own.changes({ after: position }))).toBe('400 UNKNOWN_POSITION');
  const later = await follow(own, { after: kept.position });
  expect([brief(later), Number(later[0].position) > Number(lost.at(-1).position)]).toEqual([['new 1'], true]);
});

test.each([
  [{ type: 'order' }, {}, '400 UNKNOWN_INDEX_TYPE'],
  [{ after: 'abc' }, {}, '400 INVALID_REQUEST'],
  [{ after: '9'.repeat(18) }, {}, '400 UNKNOWN_POSITION'],
  [{ since: '1' }, {}, '400 INVALID_REQUEST'],
  [{}, as(WRITE), '403 FORBIDDEN'],
  [{}, as('searchitem:read'), '200'],
])('%j gets its answer', async (query, headers, expected) => {
  expect(outcome(await host.changes(query, headers))).toBe(expected);
});

test('without a URL, the routes for indexes say that there are none', async () => {
  expect(outcome(await host.indexes())).toBe('404 INDEXING_OFF');
  const rebuild = (role) => host.indexes('/rebuild?type=Order', { method: 'POST', headers: as(role) });
  expect([outcome(await rebuild(READ)), outcome(await rebuild(WRITE))]).toEqual(['403 FORBIDDEN', '404 INDEXING_OFF']);
});
