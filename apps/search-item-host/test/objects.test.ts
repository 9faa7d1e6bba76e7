import { spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { cpuSecondsOf, eventually, LocalService, sql } from '@waypost/testing';
import { as, indexType, outcome, READ, SECURITY, startHost, WRITE } from './host.js';

const host = await startHost({
  'limits.max-json-bytes': 10_000,
  'searchitem.max-page-size': 3,
  'searchitem.index-types': [
    indexType('Order', 2, { title: 'title', total: '$sum(lines.price)', customer: 'customer' }),
    indexType('Order', 1, { title: 'title' }),
    indexType('Tagged', 1, { bare: 'lines.tag', kept: '[lines.tag]' }),
    indexType('Listed', 1, { title: 'title' }),
    indexType('Loop', 1, { never: 'spin ? ($again := function() { $again() }; $again()) : 1' }),
    indexType('Huge', 1, { text: 'grow ? $lowercase($join([1..9000].$pad("", 100000, "Aé€"))) : 1' }),
    indexType('Pattern', 1, { found: '$contains(text, /^(a+)+$/)' }),
  ],
});
const store = (id, version, object = {}) => host.put('Order', id, { version, object });
const currentVersion = async (id) => (await host.find('Order', id)).json.origin?.version;

test('an object is projected for the highest major version, or for the one that is asked for', async () => {
  const id = `a/b ü?${randomUUID()}`;
  const object = {
    title: "'; --",
    secret: 'x',
    lines: [{ price: 1.5 }, { price: 2 }],
    customer: { firstName: 'A', VATNumber: null, userIDs: [], s3URL: 1e308 },
  };
  await host.put('Order', id, { version: 'v1', bp_id: null, tenant: 't', reference: { someKey: 'v' }, object });
  const { json, headers } = await host.find('Order', id);
  expect(json).toEqual({
    origin: {
      id,
      version: 'v1',
      tenant: 't',
      reference: { someKey: 'v' },
      created: expect.stringMatching(/Z$/),
      modified: json.origin.created,
    },
    data: { title: "'; --", total: 3.5, customer: { first_name: 'A', vat_number: null, user_ids: [], s3_url: 1e308 } },
  });
  expect([headers['index-major-version'], headers['index-minor-version']]).toEqual(['2', '12']);
  expect((await host.find('Order', id, { index_major_version: 1 })).json.data).toEqual({ title: "'; --" });
  expect(outcome(await host.find('Order', id, { index_major_version: 3 }))).toBe('422 UNSUPPORTED_INDEX_MAJOR_VERSION');
});

test.each([
  [[], { kept: [] }],
  [[{ tag: 'one' }], { bare: 'one', kept: ['one'] }],
  [[{ tag: 'one' }, { tag: 'two' }], { bare: ['one', 'two'], kept: ['one', 'two'] }],
])('square brackets around a path keep a list of any length (%#)', async (lines, data) => {
  const id = randomUUID();
  await host.put('Tagged', id, { version: '1', object: { lines } });
  expect((await host.find('Tagged', id)).json.data).toEqual(data);
});

test('the version last added is current, a repeat in any spelling changes nothing, and other content conflicts', async () => {
  const id = randomUUID();
  await store(id, '9', { title: 'old', n: 100 });
  await store(id, '10', { title: 'new' });
  expect(
    outcome(
      await host.put('Order', id, '\ufeff{ "object": {"n": 1e2, "title": "old"}, "tenant": null, "version": "9" }'),
    ),
  ).toBe('201');
  expect(outcome(await host.put('Order', id, { version: '9', tenant: 't', object: { title: 'old', n: 100 } }))).toBe(
    '409 VERSION_CONFLICT',
  );
  expect([await currentVersion(id), (await host.find('Order', id, { origin_version: '9' })).json.data]).toEqual([
    '10',
    { title: 'old' },
  ]);
});

test('a deleted object keeps its versions, a repeat restores it, and a purge erases it', async () => {
  const id = randomUUID();
  for (const version of ['1', '2']) await store(id, version);
  expect([(await host.remove('Order', id)).status, (await host.remove('Order', randomUUID())).status]).toEqual([
    204, 204,
  ]);
  expect([
    (await host.find('Order', id)).status,
    (await host.find('Order', id, { origin_version: '2' })).status,
  ]).toEqual([404, 200]);
  expect([(await store(id, '1', { other: 1 })).status, await currentVersion(id)]).toEqual([409, undefined]);
  expect([(await store(id, '1')).status, await currentVersion(id)]).toEqual([201, '2']);
  await host.remove('Order', id, { purge: 'TRUE' });
  expect(await sql(host.databaseUrl, 'SELECT FROM object_version WHERE origin_id = $1', [id])).toEqual([]);
});

test('concurrent writes and purges leave one current version that exists, and one winner for each version', async () => {
  const [id, purged] = [randomUUID(), randomUUID()];
  const answers = await Promise.all(Array.from({ length: 30 }, (_, n) => store(id, `${n % 10}`, { title: `${n}` })));
  expect(answers.map(({ status }) => status).sort()).toEqual([...Array(10).fill(201), ...Array(20).fill(409)]);
  expect(answers[Number((await host.find('Order', id)).json.data.title)].status).toBe(201);
  const mixed = await Promise.all(
    Array.from({ length: 30 }, (_, n) =>
      n % 3 ? store(purged, `${n}`) : host.remove('Order', purged, { purge: true }),
    ),
  );
  expect(new Set(mixed.map(({ status }) => status))).toEqual(new Set([201, 204]));
});

test('a later version is never modified before an earlier one', async () => {
  const [id, later] = [randomUUID(), new Date(Date.now() + 3_600_000).toJSON()];
  await store(id, '1');
  await sql(host.databaseUrl, 'UPDATE object_version SET created_at = $2 WHERE origin_id = $1', [id, later]);
  await store(id, '2');
  expect((await host.find('Order', id)).json.origin).toMatchObject({ version: '2', modified: later });
});

test('ids are listed page by page, without those that are deleted', async () => {
  for (const id of ['b', 'é', 'A', 'gone', 'a', 'c']) await host.put('Listed', id, { version: '1', object: {} });
  await host.remove('Listed', 'gone');
  expect((await host.list('Listed', { size: 99 })).json).toEqual({ ids: ['A', 'a', 'b'], next: 'b' });
  expect((await host.list('Listed', { after: 'b', size: 2 })).json).toEqual({ ids: ['c', 'é'] });
});

test.each([
  ['{"version":\n  NaN}', 400, 'not valid JSON at line 2, column 3'],
  ['', 400, 'The body is empty'],
  [Buffer.from('{"version":"1","object":{"a":"M\xc3\xbcller \xc3"}}', 'latin1'), 400, 'not valid UTF-8'],
  ['[]', 400, 'The body must be an object'],
  ['{"version":1,"object":{}}', 400, 'Field version must be a string'],
  ['{"version":"1","object":[]}', 400, 'Field object must be an object'],
  ['{"version":"1","bpId":"x","object":{}}', 400, 'unknown field bpId'],
  ['{"version":"1","reference":{"a":1},"object":{}}', 400, 'Field reference.a must be a string'],
  ['{"version":"1","object":{"a":["\\u0000"]}}', 400, 'Field object.a.0 holds a NUL'],
  ['{"version":"1","object":{"\\ud800":1}}', 400, 'half of a surrogate pair'],
  ['{"version":"1","object":{"a":12345678901234567890}}', 400, '12345678901234567890 would not keep its digits'],
  [`{"version":"1","object":{"a":${'['.repeat(499)}${']'.repeat(499)}}}`, 400, '500 levels'],
  [`{"version":"1","object":{"a":"${'x'.repeat(10_000)}"}}`, 413, '10000 bytes'],
])('bad body %# is refused with its cause', async (body, status, detail) => {
  const id = randomUUID();
  expect((await host.put('Order', id, body)).json).toMatchObject({ status, detail: expect.stringContaining(detail) });
  expect((await host.find('Order', id)).status).toBe(404);
});

test.each([
  ['', 'M\xfcller', 'Müller'],
  ['; charset=UTF-8', 'M\xfcller', '400 INVALID_REQUEST'],
  ['; charset=utf8', 'M\xfcller', '400 INVALID_REQUEST'],
  ['; charset=windows-1252', '\x84Gru\xdf\x93', '„Gruß“'],
  ['; Charset="Windows-1252"', 'Gru\xdf\x93', 'Gruß“'],
  ['; charset=ISO-8859-2', '\xa3\xf3d\xbc', 'Łódź'],
  ['; charset=us-ascii', 'M\xc3\xbcller', 'Müller'],
  ['; charset=latin-1', 'M\xfcller', 'Müller'],
  ["; charset='utf_8'", 'M\xc3\xbcller', 'Müller'],
  ['; charset=ISO8859_1', 'M\xfcller', 'Müller'],
  ['; charset=no-such', 'a', '415 UNSUPPORTED_MEDIA_TYPE'],
])('a body as application/json%s is read as it says, or refused (%#)', async (parameter, bytes, expected) => {
  const [id, body] = [randomUUID(), Buffer.from(`{"version":"1","object":{"title":"${bytes}"}}`, 'latin1')];
  const answer = await host.put('Order', id, body, { ...as(WRITE), 'content-type': `application/json${parameter}` });
  expect((await host.find('Order', id)).json.data?.title ?? outcome(answer)).toBe(expected);
});

test('a body that is taken for Windows-1252 is logged as a warning', async () => {
  await host.put('Order', randomUUID(), Buffer.from('{"version":"1","object":{"title":"\xfc"}}', 'latin1'));
  await eventually('it is logged', () => /"level":"warn".*A JSON body is not UTF-8/.test(host.program.output));
});

test.each(['utf8', 'utf16le'])('a byte order mark in %s overrules the charset', async (encoding) => {
  const [id, body] = [randomUUID(), Buffer.from('\ufeff{"version":"1","object":{"title":"Müller"}}', encoding)];
  await host.put('Order', id, body, { ...as(WRITE), 'content-type': 'application/json; charset=ISO-8859-1' });
  expect((await host.find('Order', id)).json.data).toEqual({ title: 'Müller' });
});

test('an unknown type is refused on every route, and the built-in one cannot be written', async () => {
  const body = { version: '1', object: {} };
  const answers = [
    await host.put('order', 'a', body),
    await host.remove('order', 'a'),
    await host.list('order'),
    await host.find('order', 'a'),
  ];
  expect(answers.map(outcome)).toEqual(Array(4).fill('400 UNKNOWN_INDEX_TYPE'));
  expect(outcome(await host.put('B2BMessage', 'a', body))).toBe('400 READ_ONLY_TYPE');
});

test.each([
  [{}, [401, 401, 401, 401]],
  [as(READ), [403, 403, 200, 404]],
  [as('searchitem:read'), [403, 403, 200, 404]],
  [as(WRITE), [201, 204, 403, 403]],
])('caller %# gets %j from write, delete, list and find', async (headers, statuses) => {
  const id = randomUUID();
  const answers = [
    await host.put('Order', id, { version: '1', object: {} }, headers),
    await host.remove('Order', id, {}, headers),
    await host.list('Order', {}, headers),
    await host.find('Order', id, {}, headers),
  ];
  expect(answers.map(({ status }) => status)).toEqual(statuses);
});

test.each([
  ['Huge', { grow: true }, 'cannot be projected'],
  ['Loop', { spin: true }, 'limit of 1 s'],
  ['Pattern', { text: `${'a'.repeat(60)}b` }, 'limit of 1 s'],
  ['Order', { lines: [{ price: 'free' }] }, 'JSONata error T0412, a value of the wrong type'],
  ['Order', { customer: { aB: 1, a_b: 2 } }, 'the field customer holds the name'],
])('a projection to %s that cannot be made is refused, and the next one works', async (type, object, detail) => {
  const [bad, good] = [randomUUID(), randomUUID()];
  await host.put(type, bad, { version: '1', object });
  await host.put(type, good, { version: '1', object: { text: 'a' } });
  const answers = await Promise.all([bad, bad, bad, good].map((id) => host.find(type, id)));
  expect(answers.map(outcome)).toEqual([...Array(3).fill('422 PROJECTION_FAILED'), '200']);
  expect(answers[0].json.detail).toContain(detail);
});

test('a full queue of projections, or a projection that is killed from outside, is an outage', async () => {
  const own = await startHost({
    'searchitem.max-waiting-projections': 1,
    'searchitem.projection-timeout': '60s',
    'searchitem.index-types': [indexType('Loop', 1, { never: '($again := function() { $again() }; $again())' })],
  });
  await own.put('Loop', 'a', { version: '1', object: {} });
  const outcomes = [];
  for (let n = 0; n < 4; n++) void own.find('Loop', 'a').then((answer) => outcomes.push(outcome(answer)));
  await eventually('one is turned away', () => outcomes.length > 0);
  await eventually(
    'all are answered',
    () => {
      spawnSync('pkill', ['-KILL', '-P', String(own.program.pid)]);
      return outcomes.length === 4;
    },
    30,
  );
  expect(outcomes).toEqual(['503 TOO_MANY_PROJECTIONS', ...Array(3).fill('503 PROJECTOR_UNAVAILABLE')]);
});

test('projections of one type that never end leave a process for the others', async () => {
  const own = await startHost({
    'searchitem.projection-timeout': '60s',
    'searchitem.index-types': [
      indexType('Loop', 1, { never: '($again := function() { $again() }; $again())' }),
      indexType('Plain', 1, { one: '1' }),
    ],
  });
  for (const type of ['Loop', 'Plain']) await own.put(type, 'a', { version: '1', object: {} });
  const ended = [];
  const stuck = Promise.allSettled([1, 2, 3, 4].map(async () => ended.push(await own.find('Loop', 'a'))));
  await eventually('they run', () =>
    String(spawnSync('pgrep', ['-P', String(own.program.pid)]).stdout)
      .trim()
      .includes('\n'),
  );
  expect([outcome(await own.find('Plain', 'a')), ended]).toEqual(['200', []]);
  await own.program.stop('SIGKILL');
  await stuck;
});

const onLinux = process.platform === 'linux' ? test : test.skip;

onLinux('a projection that never ends does not outlive a killed host', async () => {
  const own = await startHost({
    'searchitem.projection-timeout': '30s',
    'searchitem.index-types': [indexType('Loop', 1, { never: '($again := function() { $again() }; $again())' })],
  });
  const ps = (...options) => String(spawnSync('ps', options).stdout).trim();
  await own.put('Loop', 'a', { version: '1', object: {} });
  const asking = own.find('Loop', 'a').catch(() => undefined);
  const worker = await eventually('a worker starts', () => ps('-o', 'pid=', '--ppid', String(own.program.pid)));
  const isRunning = () => /^[^Z]/.test(ps('-o', 'stat=', '-p', worker));
  try {
    await eventually('it is in the loop', () => cpuSecondsOf(worker) >= 2);
    process.kill(own.program.pid, 'SIGKILL');
    await asking;
    expect(await eventually('it ends', () => !isRunning(), 20)).toBe(true);
  } finally {
    if (isRunning()) process.kill(Number(worker), 'SIGKILL');
  }
});

test.each([
  [
    [indexType('A', 1, { customerName: 'a' })],
    'index-types[0].fields has the name "customerName", which is not snake_case',
  ],
  [[indexType('A', 1, { name: 'a.(' })], 'index-types[0].fields.name is not valid JSONata'],
  [[indexType('A', 1, { a: 'a' }), indexType('A', 1, { b: 'b' })], 'has the major version A 1 twice'],
  [[indexType('B2BMessage', 2, { a: 'a' })], 'is built in'],
])('bad index types %# stop the start', async (types, reason) => {
  const program = (
    await LocalService.prepare('search-item-host', {
      ...SECURITY,
      'datasource.url': host.databaseUrl,
      'searchitem.index-types': types,
    })
  ).launch();
  expect([await program.ended, program.output]).toEqual([1, expect.stringContaining(reason)]);
});

test('the nesting limit is a setting', async () => {
  const own = await startHost({ 'limits.max-nesting': 8, 'searchitem.index-types': [indexType('A', 1, { a: 'a' })] });
  const put = (arrays) =>
    own.put('A', 'a', `{"version":"1","object":{"a":${'['.repeat(arrays)}${']'.repeat(arrays)}}}`);
  expect([outcome(await put(7)), outcome(await put(6))]).toEqual(['400 INVALID_REQUEST', '201']);
});

onLinux('time in which a projection does not get the processor does not count against it', async () => {
  const own = await startHost({
    'searchitem.projection-timeout': '2s',
    'searchitem.index-types': [
      indexType('Sum', 1, { sum: '$sum([1..count].($ + 1))' }),
      indexType('Endless', 1, { never: '($f := function($n) { $f($n + 1) }; $f(0))' }),
    ],
  });
  await Promise.all([1, 100_000].map((count) => own.put('Sum', `${count}`, { version: '1', object: { count } })));
  await own.put('Endless', '1', { version: '1', object: {} });
  await own.find('Sum', '1');
  const worker = Number(spawnSync('ps', ['-o', 'pid=', '--ppid', String(own.program.pid)]).stdout);
  process.kill(worker, 'SIGSTOP');
  const asking = own.find('Sum', '100000');
  await own.find('Sum', '1');
  // Two projections that run into the limit, one after the other, show that more than the limit has passed.
  for (let round = 0; round < 2; round++) expect((await own.find('Endless', '1')).text).toContain('limit of 2 s');
  process.kill(worker, 'SIGCONT');
  expect((await asking).status).toBe(200);
});
