import { readFileSync } from 'node:fs';
import { eventually, startOpenSearch, TestIssuer, WORKSPACE } from '@waypost/testing';
import fc from 'fast-check';
import { as, indexType, issuer, mappingFile, outcome, READ, SEARCH, startHost, WRITE } from './host.js';

// The host has only the role that the manual gives, so every test here also shows that this role is enough.
const openSearch = await startOpenSearch({ secured: true });
const login = { username: 'host', password: 'Signs-at-42-crossings' };
const [role] = /^\{\n +"cluster_permissions"[^`]+/m.exec(
  readFileSync(`${WORKSPACE}docs/search/run-in-production.md`, 'utf8'),
);
await openSearch.call('PUT', '/_plugins/_security/api/roles/waypost', JSON.parse(role));
await openSearch.call('PUT', '/_plugins/_security/api/internalusers/host', {
  password: login.password,
  opendistro_security_roles: ['waypost'],
});

const [keyword, text, integer, date] = ['keyword', 'text', 'integer', 'date'].map((type) => ({ type }));
const titled = (name, others) => ({
  ...indexType(name, 1, { title: 'title' }),
  mappingFile: others && mappingFile({ title: text }, others),
});
const originWith = (tenant) => ({
  origin: { properties: { id: keyword, version: keyword, created: date, modified: date, tenant } },
});
const gateway = await TestIssuer.start();
const settings = {
  'security.oauth2.resourceserver.b2b-gateway.issuer': gateway.url,
  'searchitem.opensearch': { url: openSearch.url, ...login, retireAfter: '1s' },
  'searchitem.index-types': [
    indexType('Order', 1, { title: 'title', total: 'total', tags: '[tags]' }),
    titled('Note'),
    titled('Stamped', {
      search_item: { properties: { major_version: integer, upserted_at: date } },
      'search_item.minor_version': integer,
    }),
    titled('Worded', originWith(text)),
    titled('Folded', originWith({ ...keyword, normalizer: 'lowercase' })),
    titled('Moving', originWith(keyword)),
    titled('Broken', { extra: { type: 'txet' } }),
  ],
};
const host = await startHost({ ...settings, 'searchitem.search.tenant-claim': '/org/tenants' });
const unscoped = await startHost({
  ...settings,
  'datasource.url': host.databaseUrl,
  'searchitem.search.timeout': '1s',
});

const ofTenants = (tenants) => ({ authorization: issuer.bearer({ userroles: [SEARCH], org: { tenants } }) });
const ofPartners = (bproles) => ({ authorization: gateway.bearer({ bproles }) });
const idsIn = ({ json }) => json.items.map(({ origin }) => origin.id);
const untilTotal = (type, total, q?) =>
  eventually(
    `${total} of ${type} are found`,
    async () => (await unscoped.search(type, { q })).json.total === total,
    60,
  );

/** Names that an inexact filter would take for each other. */
const OWNERS = ['a', 'A', 'a-b', 'a b', '*', 'a"}]'];
const WORDS = ['red', 'green', 'blue', 'chair', 'table'];
const owner = fc.constantFrom(...OWNERS);
const ORDERS = fc
  .sample(fc.tuple(fc.option(owner), fc.option(owner), fc.subarray(WORDS), fc.nat(9)), { seed: 26, numRuns: 300 })
  .map(([tenant, bp_id, words, day], n) => ({
    id: `order-${n}`,
    version: '1',
    modified: `2020-01-1${day}T00:00:00Z`,
    tenant,
    bp_id,
    reference: { hidden: 'unsearched' },
    object: { title: words.join(' '), total: n, tags: words },
  }));
await host.putMany('Order', ORDERS);
await untilTotal('Order', ORDERS.length);

async function pagesOf(replica, type, query, headers) {
  const { json } = await replica.search(type, query, headers);
  return [json, ...(json.next ? await pagesOf(replica, type, { ...query, after: json.next }, headers) : [])];
}
const idsOn = (pages) => pages.flatMap((json) => idsIn({ json }));

test("no query and no foreign cursor finds another tenant's or partner's object, in the items or in the total", async () => {
  const cursors = (await pagesOf(unscoped, 'Order', { size: 15 })).map(({ next }) => next);
  const piece = fc.oneof(
    { weight: 5, arbitrary: fc.constantFrom(...WORDS, 're*', 'chiar~1', '17', '*') },
    { weight: 4, arbitrary: fc.constantFrom(' ', ' | ', ' | ', ' + ', ' -', '(', ')', '"', '\\') },
    fc.constantFrom(...OWNERS, ' OR ', 'origin.tenant:a', '_id:*', '"}},{"match_all":{}}'),
    fc.string({ unit: 'grapheme', maxLength: 3 }),
  );
  const query = fc.array(piece, { maxLength: 6 }).map((pieces) => pieces.join(''));
  const scope = fc.tuple(fc.constantFrom('tenant', 'bp_id'), fc.uniqueArray(owner, { minLength: 1, maxLength: 2 }));
  let narrowed = 0;
  const property = fc.asyncProperty(query, scope, fc.constantFrom(...cursors), async (q, [field, names], after) => {
    const roles = OWNERS.map((name) => [name, names.includes(name) ? [SEARCH] : [READ]]);
    const headers = field === 'tenant' ? ofTenants(names) : ofPartners(Object.fromEntries(roles));
    const ownIds = ORDERS.filter((order) => names.includes(order[field])).map(({ id }) => id);
    const everyones = async (from) => idsOn(await pagesOf(unscoped, 'Order', { q, size: 100, after: from }));
    const [all, rest] = await Promise.all([everyones(undefined), everyones(after)]);
    const own = (ids) => ids.filter((id) => ownIds.includes(id));
    const answer = await host.search('Order', { q, after, size: 100 }, headers);
    // Only the caller that sees all has fuzzy words, so its answer to such a query is no yardstick.
    if (q.includes('~'))
      expect([own(idsIn(answer)), answer.json.total <= ownIds.length]).toEqual([idsIn(answer), true]);
    else expect([idsIn(answer), answer.json.total]).toEqual([own(rest).slice(0, 100), own(all).length]);
    if (own(rest).length > 0 && own(rest).length < rest.length) narrowed++;
  });
  await fc.assert(property, { seed: 26, numRuns: 200 });
  expect(narrowed).toBeGreaterThan(30);
});

test('the pages give every match once, the last modified first', async () => {
  const pages = await pagesOf(host, 'Order', { q: 'red chair', size: 4 }, ofTenants('a'));
  const expected = ORDERS.filter(({ tenant, object }) => tenant === 'a' && /red.*chair/.test(object.title))
    .sort((one, other) => other.modified.localeCompare(one.modified) || (one.id < other.id ? -1 : 1))
    .map(({ id }) => id);
  expect([idsOn(pages), pages.length > 1, pages.length]).toEqual([expected, true, Math.ceil(expected.length / 4)]);
});

test('an item is the search item', async () => {
  const item = (await host.find('Order', 'order-17')).json;
  expect((await unscoped.search('Order', { q: '17' })).json).toEqual({ items: [item], total: 1 });
});

test.each(['unsearched', 'order-17', 'origin.tenant:a'])('%s finds nothing, since only data is searched', async (q) => {
  expect((await unscoped.search('Order', { q })).json).toEqual({ items: [], total: 0 });
});

test.each([
  ['no token', {}, 401],
  ['the roles of an index writer and an owner', as(READ, WRITE), 403],
  ['no tenant claim', as(SEARCH), 403],
  ['an empty list of tenants', ofTenants([]), 403],
  ['tenants that are no text', ofTenants({ a: true }), 403],
  ['partner roles from the own issuer', { authorization: issuer.bearer({ bproles: { a: [SEARCH] } }) }, 403],
  [
    'user roles from the gateway',
    { authorization: gateway.bearer({ userroles: [SEARCH], org: { tenants: 'a' } }) },
    403,
  ],
  ['other roles for a partner', ofPartners({ a: [READ] }), 403],
])('a caller with %s is refused', async (_, headers, status) => {
  expect((await host.search('Order', {}, headers)).status).toBe(status);
});

test.each([
  [{ q: 'x'.repeat(1025) }, 'INVALID_REQUEST', 'limit of 1024'],
  [{ q: 'a|b+'.repeat(51) }, 'QUERY_TOO_COSTLY', 'more than 100 of the operators'],
  [{ q: `${'x'.repeat(200)}~2` }, 'QUERY_TOO_COSTLY', 'limit of 200 characters'],
  [{ q: Array.from({ length: 340 }, (_, n) => n.toString(36)).join(' ') }, 'QUERY_TOO_COSTLY', 'too many words'],
  [{ after: 'order-17' }, 'INVALID_REQUEST', 'must be the next of an earlier page'],
  [{ size: 0 }, 'INVALID_REQUEST', 'size must be a whole number'],
  [{ tenant: 'b' }, 'INVALID_REQUEST', 'tenant is not known'],
])('bad search %# is refused with its cause', async (query, code, detail) => {
  const { json } = await host.search('Order', query, ofTenants('a'));
  expect(json).toMatchObject({ status: 400, code, detail: expect.stringContaining(detail) });
});

test.each([
  ['Order,Note', '400 UNKNOWN_INDEX_TYPE'],
  ['*', '400 UNKNOWN_INDEX_TYPE'],
  ['Broken', '503 SEARCH_UNAVAILABLE'],
])('a search of %s, which has no index, gets %s', async (type, expected) => {
  expect(outcome(await unscoped.search(type))).toBe(expected);
});

test('an object is found as its owner changes, and no more after a final purge and a late write', async () => {
  const store = (version, tenant) => host.put('Note', 'life', { version, tenant, object: { title: 'alive' } });
  const seenBy = async (tenant) => (await host.search('Note', { q: 'alive' }, ofTenants(tenant))).json.total;
  await store('1', 'a');
  await eventually('the first tenant finds it', () => seenBy('a'));
  await store('2', 'b');
  await eventually('the second tenant finds it', () => seenBy('b'));
  expect(await seenBy('a')).toBe(0);
  await host.remove('Note', 'life', { purge: true, final: true });
  expect((await store('3', 'b')).status).toBe(410);
  await untilTotal('Note', 0, 'alive');
});

test('large items with the longest ids come on shorter pages, and none is lost', async () => {
  const ids = [...'abcdefg'].map((letter) => letter.repeat(1024));
  const object = { title: `large${' '.repeat(1_000_000)}` };
  for (const id of ids) await host.put('Note', id, { version: '1', object });
  await untilTotal('Note', ids.length, 'large');
  const pages = await pagesOf(unscoped, 'Note', { q: 'large' });
  expect([idsOn(pages), pages.length > 1]).toEqual([ids.toReversed(), true]);
});

test("a mapping's search_item fields are filled in the index, and are no part of an item", async () => {
  await host.put('Stamped', '1', { version: '1', object: { title: 't' } });
  await untilTotal('Stamped', 1);
  const { search_item: filled, ...item } = (await openSearch.call('GET', '/waypost-stamped/_source/1')).json;
  expect(filled).toEqual({ major_version: 1, minor_version: 11, upserted_at: expect.stringMatching(/^\d{4}-.*Z$/) });
  expect((await unscoped.search('Stamped')).json.items).toEqual([item]);
});

test.each(['Worded', 'Folded'])('a tenant cannot search %s, whose mapping would mix tenants up', async (type) => {
  await host.put(type, '1', { version: '1', tenant: 'A', object: { title: 't' } });
  await untilTotal(type, 1);
  expect((await host.search(type, {}, ofTenants('a'))).json).toMatchObject({
    code: 'NOT_SEARCHABLE',
    detail: expect.stringContaining('origin.tenant as a plain keyword'),
  });
});

test('a search is refused as soon as its alias is moved to an index that the host did not make', async () => {
  await untilTotal('Moving', 0);
  expect(outcome(await host.search('Moving', {}, ofTenants('a')))).toBe('200');
  await openSearch.call('PUT', '/waypost-stranger', { mappings: { properties: originWith(keyword) } });
  const origin = { id: '1', version: '1', created: '2020-01-01', modified: '2020-01-01', tenant: 'a' };
  await openSearch.call('PUT', '/waypost-stranger/_doc/1?refresh=true', { origin, data: {} });
  const alias = 'waypost-moving';
  const actions = [{ remove: { index: `${alias}-*`, alias } }, { add: { index: 'waypost-stranger', alias } }];
  await openSearch.call('POST', '/_aliases', { actions });
  expect(outcome(await host.search('Moving', {}, ofTenants('a')))).toBe('422 NOT_SEARCHABLE');
});

test('a rebuild replaces the index and deletes the old one, and searches go on', async () => {
  const names = async () => Object.keys((await openSearch.call('GET', '/waypost-order-*')).json);
  const [[old], totals] = [await names(), new Set()];
  await host.indexes('/rebuild?type=Order', { method: 'POST', headers: as(WRITE) });
  await eventually('the old index is deleted', async () => {
    totals.add((await unscoped.search('Order')).json.total);
    return !(await names()).includes(old);
  });
  expect([...totals]).toEqual([ORDERS.length]);
});

describe('waypost search', () => {
  test('prints a table, and says how many more there are', async () => {
    const { items, total } = (await host.search('Order', { q: 'red chair' }, ofTenants('a'))).json;
    const { stdout, stderr } = await host.waypost(['search', 'Order', 'red', 'chair', '--limit', '1'], ofTenants('a'));
    const [{ origin, data }] = items;
    expect(stdout.split('\n').map((line) => line.split(/ {2,}/))).toEqual([
      ['ID', 'VERSION', 'MODIFIED', 'DATA'],
      [origin.id, '1', origin.modified, JSON.stringify(data)],
      [''],
    ]);
    expect(stderr).toBe(`1 of ${total} are shown; --limit shows more.\n`);
  });

  test('follows the pages, and with --json prints an item a line', async () => {
    const { stdout } = await unscoped.waypost(['search', 'Order', '--json', '--limit', '250'], as(SEARCH));
    const all = (await pagesOf(unscoped, 'Order', { size: 100 })).flatMap(({ items }) => items);
    expect(
      stdout
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line)),
    ).toEqual(all.slice(0, 250));
  });

  test('says when nothing matches', async () => {
    const result = await host.waypost(['search', 'Order', 'purple'], ofTenants('a'));
    expect(result).toEqual({ code: 0, stdout: '', stderr: 'Nothing matches.\n' });
  });
});

test("only a caller that sees all has fuzzy words, which OpenSearch expands from every tenant's objects", async () => {
  const fuzzy = async (replica, headers) => (await replica.search('Order', { q: 'chiar~1' }, headers)).json.total > 0;
  expect([await fuzzy(unscoped), await fuzzy(host, ofTenants('a'))]).toEqual([true, false]);
});

test('a second index on the alias gives nothing away, even behind the first hit', async () => {
  await host.search('Order', {}, ofTenants('a'));
  await openSearch.call('PUT', '/waypost-foreign', {
    mappings: { properties: originWith(text) },
    aliases: { 'waypost-order': {} },
  });
  const origin = {
    id: 'foreign',
    version: '1',
    tenant: 'a-b',
    created: '2001-01-01T00:00:00Z',
    modified: '2001-01-01T00:00:00Z',
  };
  await openSearch.call('PUT', '/waypost-foreign/_doc/1?refresh=true', { origin, data: {} });
  const answer = await host.search('Order', { size: 1 }, ofTenants('a'));
  await openSearch.call('DELETE', '/waypost-foreign');
  expect(
    answer.json.code === 'NOT_SEARCHABLE' || answer.json.total === ORDERS.filter(({ tenant }) => tenant === 'a').length,
  ).toBe(true);
});

test('an OpenSearch that is frozen gets 503, and searches work again afterwards', async () => {
  openSearch.program().signal('SIGSTOP');
  const answer = await unscoped.search('Order').finally(() => openSearch.program().signal('SIGCONT'));
  expect(outcome(answer)).toBe('503 SEARCH_UNAVAILABLE');
  await untilTotal('Order', ORDERS.length);
});

test('an OpenSearch that is down gets 503, which does not show its address', async () => {
  await openSearch.program().stop('SIGKILL');
  const { json, headers } = await host.search('Order', {}, ofPartners({ a: [SEARCH] }));
  expect([json.code, json.detail, headers['retry-after']]).toEqual([
    'SEARCH_UNAVAILABLE',
    'OpenSearch is not available.',
    '2',
  ]);
});
