import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  eventually,
  makeCertificate,
  PostgresPair,
  send,
  sql,
  startKafka,
  startNginx,
  startOpenSearch,
} from '@waypost/testing';
import fc from 'fast-check';
import { as, indexType, mappingFile, READ, startHost } from './host.js';

const openSearch = await startOpenSearch();
const V1 = indexType('Order', 1, { title: 'title' });
const running = [];
afterEach(() => Promise.all(running.splice(0).map(({ program }) => program.stop('SIGKILL'))));

/** A host with a database and indexes of its own. Its `replica` starts another on them, with other settings. */
async function startIndexing(types = [V1], more = {}, shared = {}) {
  const prefix = shared.prefix ?? randomUUID().slice(0, 8);
  const host = await startHost({
    'datasource.url': shared.databaseUrl,
    'searchitem.index-types': types,
    'searchitem.opensearch': {
      url: openSearch.url,
      indexPrefix: prefix,
      timeout: '8s',
      retireAfter: '3s',
      ...more.opensearch,
    },
    kafka: more.kafka,
  });
  running.push(host);
  const statuses = async (type = 'Order') =>
    (await host.indexes()).json.indexes.filter((index) => index.type === type && index.state !== 'RETIRED');
  return Object.assign(host, {
    alias: `${prefix}-order`,
    prefix,
    statuses,
    replica: (otherTypes = types, other = more) =>
      startIndexing(otherTypes, other, { prefix, databaseUrl: host.databaseUrl }),
    store: (id, version, object = { title: `${id} ${version}` }) => host.put('Order', id, { version, object }),
    settled: (type) =>
      eventually(
        'the indexes are in step',
        async () => {
          const indexes = await statuses(type);
          return (
            indexes.length > 0 && indexes.every(({ state, behind }) => state !== 'FILLING' && behind === 0) && indexes
          );
        },
        120,
      ),
    storeMany: (count, object = { title: 't' }) =>
      sql(
        host.databaseUrl,
        `INSERT INTO business_object SELECT 'Order', n, '1' FROM generate_series(1, ${count}) n;
         INSERT INTO object_version SELECT 'Order', n, '1', now(), '', '{}', '${JSON.stringify(object)}' FROM generate_series(1, ${count}) n`,
      ),
  });
}

async function hitsIn(alias, query?) {
  await openSearch.call('POST', `/${alias}/_refresh`);
  return (await openSearch.call('POST', `/${alias}/_search`, { size: 10_000, version: true, query })).json.hits.hits;
}
const heldBy = async (alias) =>
  (await hitsIn(alias)).map(({ _source: { origin } }) => `${origin.id} ${origin.version}`).sort();

test('a document is the search item under its position, and leaves when its object is deleted or purged', async () => {
  const host = await startIndexing([indexType('Order', 1, { title: 'title', total: 'total' })]);
  const ids = ['plain', 'a/b "c" ü', 'x'.repeat(1024), 'deleted', 'purged'];
  const origin = { bp_id: 'acme', reference: { 'a.b': '1', a: '2' }, created: '2020-01-01T00:00:00Z' };
  await host.put('Order', ids[0], { version: '1', ...origin, object: { title: '2026-01-01', total: 5 } });
  await host.settled();
  for (const id of ids.slice(1)) await host.store(id, '1', { title: 'Blue\nchairs', total: 5.5 });
  await host.settled();
  await host.remove('Order', 'deleted');
  await host.remove('Order', 'purged', { purge: true });
  expect(await host.settled()).toMatchObject([{ aliases: [host.alias, `${host.alias}-v1`], failed: 0 }]);
  expect(await heldBy(host.alias)).toEqual(
    ids
      .slice(0, 3)
      .map((id) => `${id} 1`)
      .sort(),
  );
  const [{ position }] = (await host.changes()).json.changes;
  expect(await hitsIn(host.alias, { term: { 'origin.bp_id': 'acme' } })).toEqual([
    expect.objectContaining({
      _id: 'plain',
      _version: Number(position),
      _source: (await host.find('Order', 'plain')).json,
    }),
  ]);
  expect(await hitsIn(host.alias, { range: { 'data.total': { gt: 5.2 } } })).toHaveLength(2);
});

test('a received message is indexed, and leaves when it is purged or expires', async () => {
  const kafka = await startKafka();
  const host = await startIndexing([], { kafka: { bootstrapServers: [kafka.address] } });
  const [alias, ids] = [`${host.prefix}-b2bmessage`, [randomUUID(), randomUUID(), randomUUID()]];
  for (const messageId of ids) {
    const body = { messageId, bpId: 'Acme AG', messageType: 't', contentType: 'a/b', size: 1, sha256: '0' };
    const value = JSON.stringify({ ...body, scanStatus: 'NOT_SCANNED', receivedAt: new Date() });
    await kafka.produce('b2b-message-received', value, { ce_type: 'B2BMessageReceivedEvent', ce_id: 'e' });
  }
  await host.settled('B2BMessage');
  await eventually(
    'all are found',
    async () => (await hitsIn(alias, { term: { 'data.bp_id': 'Acme AG' } })).length === 3,
  );
  await host.remove('B2BMessage', ids[0], { purge: true });
  await sql(host.databaseUrl, 'UPDATE business_object SET purge_at = now() WHERE origin_id = $1', [ids[1]]);
  await eventually('two have left', async () => (await heldBy(alias)).join() === `${ids[2]} e`);
});

test('through killed and frozen replicas and a stalled and a killed OpenSearch, the index ends with exactly the live objects', async () => {
  const first = await startIndexing();
  const replicas = [first, await first.replica()];
  const [index] = await first.settled();
  const steps = fc.sample(fc.tuple(fc.nat(400), fc.nat(5)), { seed: 3, numRuns: 100_000 }).entries();
  let [writing, written] = [true, 0];
  const write = async () => {
    for (const [n, [id, kind]] of steps) {
      if (!writing) return;
      const replica = replicas[n % 2];
      const answer = kind > 1 ? replica.store(`${id}`, `${n}`) : replica.remove('Order', `${id}`, { purge: kind });
      await Promise.race([answer.then(({ status }) => (written += Number(status < 300)), String), sleep(500)]);
      await sleep(40);
    }
  };
  const writers = Promise.all(Array.from({ length: 6 }, write));
  const someWrites = (goal = written + 100) => eventually('writes go on', () => written > goal);
  const leader = async () => {
    const holders = `SELECT client_port FROM pg_locks JOIN pg_stat_activity USING (pid)
      WHERE objid = hashtext('waypost indexing')::oid AND datname = current_database()`;
    return (await sql(first.databaseUrl, holders))[0]?.client_port;
  };

  for (const replica of replicas) {
    await someWrites();
    await replica.program.stop('SIGKILL');
    await someWrites();
    await replica.start();
  }
  openSearch.program().signal('SIGSTOP');
  await someWrites();
  await eventually('the status says why', async () => (await first.statuses())[0].problem?.includes('did not answer'));
  openSearch.program().signal('SIGCONT');
  await someWrites();
  // The leader is frozen until the other has gone on, and then sends what it had in hand.
  await replicas[1].program.stop();
  await eventually('the first is alone and works', async () => !(await first.statuses())[0].problem);
  await replicas[1].start();
  const frozen = await eventually('it leads', leader);
  first.program.signal('SIGSTOP');
  await eventually('the other leads', async () => ![frozen, undefined].includes(await leader()));
  await someWrites(written + 30);
  first.program.signal('SIGCONT');
  await openSearch.program().stop('SIGKILL');
  await someWrites();
  expect((await send(`${first.url}/health/ready`)).status).toBe(200);
  await openSearch.start();
  await someWrites();
  writing = false;
  await writers;

  expect(await first.settled()).toMatchObject([{ name: index.name, failed: 0 }]);
  const live = await sql(
    first.databaseUrl,
    `SELECT origin_id || ' ' || current_version AS it FROM business_object WHERE NOT deleted`,
  );
  expect(live.length).toBeGreaterThan(100);
  expect(await heldBy(first.alias)).toEqual(live.map(({ it }) => it).sort());
});

test('while the alias moves to a new minor and a new major version, every search sees all objects', async () => {
  const first = await startIndexing();
  await first.storeMany(20_000);
  await first.settled();
  await hitsIn(first.alias, { match_none: {} });
  const [seen, done] = [[], new AbortController()];
  const searching = (async () => {
    while (!done.signal.aborted) {
      const { status, json } = await openSearch.call('POST', `/${first.alias}/_search`, {
        size: 1,
        track_total_hits: true,
      });
      const sight = `${status} ${json._shards?.failed} ${json.hits?.total.value} ${Object.keys(json.hits?.hits[0]?._source.data ?? {})}`;
      if (seen.at(-1) !== sight) seen.push(sight);
      await sleep(10);
    }
  })();
  /** As in a rolling upgrade, the old replica goes when the new one is ready. */
  async function rollTo(old, types, count) {
    const next = await old.replica(types);
    await old.program.stop();
    const isDone = (indexes) => indexes.length === count && indexes.every(({ state }) => state === 'LIVE');
    const isWanted = ({ majorVersion, minorVersion }) =>
      types.some((type) => type.majorVersion === majorVersion && type.minorVersion === minorVersion);
    await eventually(
      'its indexes are live',
      async () => next.statuses().then((all) => isDone(all) && all.every(isWanted)),
      120,
    );
    return next;
  }
  const minor = { ...V1, minorVersion: 12, fields: { title: 'title', more: '1' } };
  const major = indexType('Order', 2, { heading: 'title' });
  const second = await rollTo(first, [{ ...minor, default: true }, major], 2);
  expect((await second.statuses()).map(({ aliases }) => aliases.includes(first.alias))).toEqual([true, false]);
  const third = await rollTo(second, [{ ...major, minorVersion: 13 }], 1);
  const left = async () => Object.keys((await openSearch.call('GET', `/${first.alias}-*`)).json);
  await eventually('the old indexes are deleted', async () => (await left()).length === 1);
  done.abort();
  await searching;
  expect(seen).toEqual(['title', 'title,more', 'heading'].map((fields) => `200 0 20000 ${fields}`));
  expect(await left()).toEqual([(await third.statuses())[0].name]);
});

test('a document that fails is listed, takes its old version out, holds up no other, and is tried again', async () => {
  const fields = { total: 'total', sum: 'a + 1', slow: '($f := function($n) { $n > 0 ? $f($n - 1) : 0 }; $f(n))' };
  const mapped = mappingFile({ total: { type: 'integer' }, sum: { type: 'integer' }, slow: { type: 'integer' } });
  const host = await startIndexing([{ ...indexType('Order', 1, fields), mappingFile: mapped }]);
  for (const id of ['refused', 'wrong']) await host.store(id, '1', { n: 0 });
  const [{ name }] = await host.settled();
  openSearch.program().signal('SIGSTOP');
  await host.storeMany(500, { n: 0 });
  const objects = { before: {}, refused: { total: 'many' }, slow: { n: 1e12 }, wrong: { a: 'x' }, after: {} };
  for (const [id, object] of Object.entries(objects)) await host.store(id, '2', { n: 0, ...object });
  openSearch.program().signal('SIGCONT');
  await host.settled();
  expect((await heldBy(host.alias)).slice(500)).toEqual(['after 2', 'before 2']);
  const { stdout } = await host.waypost(['index', 'status'], as(READ));
  expect(stdout).toMatch(/^Order +1\.11 +LIVE +0 +0 s +3 /m);
  expect(stdout).toMatch(/refused at version 2: OpenSearch refused it: mapper_parsing_exception: .*data\.total/);
  expect(stdout).toContain('slow at version 2: It cannot be projected: it takes more than the limit of 1 s.');
  expect(stdout).toContain('wrong at version 2: It cannot be projected: the field sum fails');
  expect((await send(`${host.url}/metrics`)).text).toContain(
    `search_index_failed_documents{index="${name}",type="Order",state="LIVE"} 3`,
  );

  await openSearch.call('PUT', `/${name}/_mapping`, {
    properties: { data: { properties: { total: { type: 'integer', ignore_malformed: true } } } },
  });
  await host.store('wrong', '3', { n: 0 });
  await host.remove('Order', 'slow', { purge: true });
  await eventually('none is left', async () => (await host.statuses())[0].failed === 0);
  expect((await heldBy(host.alias)).slice(500)).toEqual(['after 2', 'before 2', 'refused 2', 'wrong 3']);
});

test('an index that refuses most documents, or cannot be created, gets no alias, and the live one stays in step', async () => {
  const first = await startIndexing();
  await first.storeMany(50);
  await first.settled();
  const host = await first.replica([
    {
      ...V1,
      minorVersion: 12,
      fields: { number: 'title' },
      mappingFile: mappingFile({ number: { type: 'integer' } }),
      default: true,
    },
    { ...indexType('Order', 2, { title: 'title' }), mappingFile: mappingFile({ title: { type: 'txet' } }) },
  ]);
  await first.program.stop();
  const [, held, uncreated] = await eventually('both say why', () =>
    host.statuses().then((all) => all.filter(({ problem }) => problem).length === 2 && all),
  );
  expect(held).toMatchObject({
    state: 'HELD',
    failed: 50,
    problem: expect.stringContaining('50 of its documents fail'),
  });
  expect(uncreated).toMatchObject({ state: 'FILLING', problem: expect.stringContaining('No handler for type [txet]') });
  await host.store('new', '1');
  await eventually(
    'the old index has it',
    async () => (await hitsIn(host.alias, { match: { 'data.title': 'new' } })).length === 1,
  );
  const { stdout } = await host.waypost(['index', 'status', '--json', '--limit', '45']);
  expect(
    stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line).failures.length),
  ).toEqual([0, 0, 45, 0]);
});

test('a rebuild replaces an index that was tampered with', async () => {
  const host = await startIndexing();
  await host.storeMany(3000);
  const [old] = await host.settled();
  await openSearch.call('DELETE', `/${host.alias}/_doc/7`);
  expect(await host.waypost(['index', 'rebuild', 'Order'], as(READ))).toMatchObject({ code: 4 });
  expect(await host.waypost(['index', 'rebuild', 'order'])).toMatchObject({
    code: 3,
    stderr: expect.stringContaining('not a known index type'),
  });
  const { code, stdout } = await host.waypost(['index', 'rebuild', 'Order']);
  const [fresh] = await host.settled();
  expect([code, stdout]).toEqual([0, `${fresh.name} is live as ${host.alias} and ${host.alias}-v1.\n`]);
  expect([fresh.name === old.name, (await heldBy(host.alias)).length]).toEqual([false, 3000]);
});

test('an index that is deleted, or has missed a deletion that is now forgotten, is replaced', async () => {
  const host = await startIndexing();
  await host.storeMany(3);
  const replaced = (old) =>
    eventually('it is replaced', () => host.settled().then(([now]) => now.name !== old.name && now));
  const [first] = await host.settled();
  await openSearch.call('DELETE', `/${first.name}`);
  await host.store('4', '1');
  const second = await replaced(first);
  expect(await heldBy(host.alias)).toEqual(['1 1', '2 1', '3 1', '4 1']);

  await host.program.stop();
  await sql(host.databaseUrl, `DELETE FROM business_object WHERE origin_id = '2'`);
  await sql(host.databaseUrl, `UPDATE object_change SET changed_at = now() - interval '91 days'`);
  running.push(await startHost({ 'datasource.url': host.databaseUrl }));
  await eventually(
    'it is forgotten',
    async () => (await sql(host.databaseUrl, 'SELECT FROM forgotten_deletion')).length > 0,
  );
  await host.start();
  await replaced(second);
  expect(await heldBy(host.alias)).toEqual(['1 1', '3 1', '4 1']);
});

test('an index that takes no writes waits, and loses nothing', async () => {
  const host = await startIndexing();
  const [{ name }] = await host.settled();
  for (const [id, [block, unblock]] of Object.entries({ a: ['_close', '_open'], b: ['_block/write'] })) {
    await openSearch.call(unblock ? 'POST' : 'PUT', `/${name}/${block}`);
    await host.store(id, '1');
    const [index] = await eventually('it says why', () => host.statuses().then((all) => all[0].problem && all));
    expect(index).toMatchObject({ behind: 1, failed: 0 });
    await (unblock
      ? openSearch.call('POST', `/${name}/${unblock}`)
      : openSearch.call('PUT', `/${name}/_settings`, { 'blocks.write': false }));
    await eventually('it is mended', async () => (await host.settled())[0].problem === undefined);
  }
  expect(await heldBy(host.alias)).toEqual(['a 1', 'b 1']);
});

test('it reaches OpenSearch through TLS with a private CA and a password, and says when either is wrong', async () => {
  const server = makeCertificate();
  const url = await startNginx(openSearch.url, { server, login: 'indexer:s3cret/@ü' });
  const right = { url, caFile: server.certFile, username: 'indexer', password: 's3cret/@ü' };
  for (const [wrong, cause] of [
    [{ caFile: undefined }, 'self-signed certificate'],
    [{ password: 'guessed' }, 'answered 401'],
  ]) {
    const host = await startIndexing([V1], { opensearch: { ...right, ...wrong } });
    await eventually(`it says ${cause}`, async () => (await host.statuses())[0]?.problem?.includes(cause));
    expect(host.program.output).not.toMatch(/s3cret|guessed|Basic /);
  }
  const host = await startIndexing([V1], { opensearch: right });
  await host.store('a', '1');
  await host.settled();
  expect(await heldBy(host.alias)).toEqual(['a 1']);
});

test('behind a proxy that takes small requests only, a batch is split, and a larger document is listed', async () => {
  const host = await startIndexing([V1], { opensearch: { url: await startNginx(openSearch.url, undefined, '50k') } });
  await host.storeMany(1500);
  await host.store('large', '1', { title: 'x '.repeat(30_000) });
  const [{ name }] = await host.settled();
  expect((await host.indexes(`/${name}/failures`)).json.documents).toMatchObject([
    { id: 'large', cause: expect.stringContaining('413') },
  ]);
  expect(await heldBy(host.alias)).toHaveLength(1500);
});

test('a host with another database does not take the aliases', async () => {
  const host = await startIndexing();
  await host.store('a', '1');
  await host.settled();
  const stranger = await startIndexing([V1], {}, { prefix: host.prefix });
  expect(await stranger.settled()).toMatchObject([{ state: 'HELD', problem: expect.stringContaining('did not make') }]);
  expect(await heldBy(host.alias)).toEqual(['a 1']);
});

test.each([
  ['copied', 'copied-prod'],
  ['dotted', 'dotted-prod-v2.1'],
  ['test', 'prod'],
])('a host with the prefix %s, on a copy of the database, leaves the indexes of %s alone', async (prefix, original) => {
  const host = await startIndexing([V1], {}, { prefix: original });
  await host.store('a', '1');
  const [{ name }] = await host.settled();
  await host.program.stop();
  expect((await openSearch.call('PUT', `/${name}/_alias/${prefix}-by-hand`)).status).toBe(200);
  const copy = await startIndexing([V1], {}, { prefix, databaseUrl: host.databaseUrl });
  await copy.store('b', '1');
  await eventually('it has its own index only', async () => {
    const indexes = (await copy.indexes()).json.indexes;
    return indexes.every(
      (index) => index.name.startsWith(`${prefix}-`) && index.name !== name && index.state === 'LIVE',
    );
  });
  await copy.settled();
  expect([await heldBy(host.alias), await heldBy(copy.alias)]).toEqual([['a 1'], ['a 1', 'b 1']]);
});

test('a failover in the middle of a bulk request is noticed, although another index has gone on since', async () => {
  let [holding, release] = [false, undefined];
  const proxy = createServer((asked, answer) => {
    const { method, headers, url } = asked;
    const forward = request(openSearch.url + url, { method, headers }, (given) => {
      const pass = () => given.pipe(answer.writeHead(given.statusCode, given.headers));
      if (holding && url.includes('_bulk')) [holding, release] = [false, pass];
      else pass();
    });
    asked.pipe(forward.on('error', () => answer.destroy()));
  });
  await once(proxy.listen(0, '127.0.0.1').unref(), 'listening');
  const opensearch = { url: `http://127.0.0.1:${proxy.address().port}`, timeout: '2m' };
  const postgres = await PostgresPair.start();
  const types = [V1, indexType('Order', 2, { title: 'title' })];
  const host = await startIndexing(types, { opensearch }, { databaseUrl: postgres.url });
  await host.settled();
  await postgres.cutOffStandby();
  holding = true;
  await host.store('lost', '1');
  await eventually('one index has it', () => release);
  await postgres.failOver();
  await eventually('the new primary takes writes', async () => (await host.store('new', '1')).status < 300);
  release();
  const held = async () => [await heldBy(`${host.alias}-v1`), await heldBy(`${host.alias}-v2`)].join();
  await eventually('both hold what the database does', async () => (await held()) === 'new 1,new 1');
});

test('after a failover that lost indexed changes, the index is replaced by one without them', async () => {
  const postgres = await PostgresPair.start();
  const host = await startIndexing([V1], {}, { databaseUrl: postgres.url });
  await host.store('kept', '1');
  await host.settled();
  await postgres.cutOffStandby();
  await Promise.all([host.store('lost', '1'), host.remove('Order', 'kept')]);
  await host.settled();
  expect(await heldBy(host.alias)).toEqual(['lost 1']);
  await postgres.failOver();
  await eventually('it holds what the database does', async () => (await heldBy(host.alias)).join() === 'kept 1');
});

test('after a failover that lost a version which failed, the version before it is found again', async () => {
  const postgres = await PostgresPair.start();
  const host = await startIndexing([indexType('Order', 1, { sum: 'a + 1' })], {}, { databaseUrl: postgres.url });
  await host.store('kept', '1', { a: 1 });
  await host.settled();
  await postgres.cutOffStandby();
  await host.store('kept', '2', { a: 'x' });
  await host.settled();
  expect(await heldBy(host.alias)).toEqual([]);
  await postgres.failOver();
  await eventually('it holds what the database does', async () => (await heldBy(host.alias)).join() === 'kept 1');
});
