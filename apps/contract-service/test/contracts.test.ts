import { randomUUID } from 'node:crypto';
import { hashSync } from 'bcryptjs';
import { basic, landscapeOn, newRegistry, outcome, startContracts, TYPE } from './contract-service.js';

const service = await startContracts({
  'limits.max-json-bytes': 100_000,
  '.users.read-users': [
    { username: 'reader', password: 'reader-password' },
    { username: 'hashed', password: `{bcrypt}${hashSync('pä:ss', 4)}` },
    { username: 'plain', password: '{noop}$1$a:b' },
  ],
});
const registry = newRegistry();
const { contract } = landscapeOn(service, registry);
const listed = async (appName, query = {}) =>
  (await service.call('GET', ['contracts'], { query })).json.filter((found) => found.appName === appName);
const topicsOf = async (appName) => (await listed(appName)).map(({ topic }) => topic);
const on = (topic) => contract('CONSUMER', '1.0.0', { topic });

test('a contract is listed as it was uploaded, and in an environment once it is deployed there', async () => {
  const [appName, commitHash] = [`'; ü/${randomUUID()}`, registry.git('rev-parse', '--short', 'HEAD')];
  const given = { ...contract('PRODUCER'), commitHash, compatibilityMode: 'BACKWARD', encryptionKeyId: 'k' };
  expect((await service.upload(appName, '1', [{ ...given, role: 'producer', unknown: 1 }])).status).toBe(201);
  await service.upload(appName, '2', [
    { ...contract('CONSUMER'), branch: null, commitHash: 'HEAD', encryptionKeyId: '' },
  ]);
  expect(await listed(appName)).toEqual([
    { appName, appVersion: '1', ...given },
    { appName, appVersion: '2', ...contract('CONSUMER'), branch: undefined },
  ]);
  expect(await listed(appName, { env: 'qa' })).toEqual([]);
  await service.call('PUT', ['deployments', appName, '2', 'Qa'], { headers: { 'content-type': 'application/json' } });
  expect(await listed(appName, { env: 'qa' })).toMatchObject([{ appVersion: '2' }]);
});

test('concurrent uploads of one transaction add up, and any other replaces them', async () => {
  const app = randomUUID();
  await service.upload(app, '1', [on('old')], { transactionId: 'before' });
  await Promise.all([...'abcdefaa'].map((topic) => service.upload(app, '1', [on(topic)], { transactionId: 'build' })));
  expect(await topicsOf(app)).toEqual([...'abcdef']);
  await service.upload(app, '1', [on('resumed')], { transactionId: 'before' });
  expect(await topicsOf(app)).toEqual(['old', 'resumed']);
  await Promise.all([...'xyz'].map((topic) => service.upload(app, '1', [on(topic), on(topic)])));
  expect(await topicsOf(app)).toHaveLength(1);
});

test('one contract can be deleted', async () => {
  const app = randomUUID();
  await service.upload(app, '1', [on('a'), on('b')]);
  const query = { messageType: TYPE, messageTypeVersion: '1.0.0', topic: 'a', role: 'CONSUMER' };
  expect(
    outcome(await service.call('DELETE', ['contracts', app, '1'], { query: { ...query, topic: undefined } })),
  ).toBe('400 INVALID_REQUEST');
  expect([(await service.call('DELETE', ['contracts', app, '1'], { query })).status, await topicsOf(app)]).toEqual([
    200,
    ['b'],
  ]);
});

test('a deleted contract does not come back when an earlier transaction goes on', async () => {
  const app = randomUUID();
  for (const transactionId of ['first', 'second'])
    await service.upload(app, '1', [on('a'), on('b')], { transactionId });
  const query = { messageType: TYPE, messageTypeVersion: '1.0.0', topic: 'a', role: 'CONSUMER' };
  await service.call('DELETE', ['contracts', app, '1'], { query });
  await service.upload(app, '1', [on('c')], { transactionId: 'first' });
  expect(await topicsOf(app)).toEqual(['b', 'c']);
});

const withSecond = (change) => ({ json: { contracts: [on('new'), { ...on('new'), ...change }] } });

test.each([
  [withSecond({ role: 'READER' }), 400, 'Field contracts[1].role must be CONSUMER or PRODUCER'],
  [withSecond({ topic: null }), 400, 'Field contracts[1].topic is required'],
  [withSecond({ topic: 'a\0' }), 400, 'Field contracts[1].topic holds a control character'],
  [withSecond({ branch: '--upload-pack=x' }), 400, 'branch is not a valid branch name'],
  [withSecond({ commitHash: 'main~1' }), 400, 'commitHash must be HEAD or'],
  [withSecond({ branch: 'absent' }), 400, 'contracts[1]: The registry has no branch absent'],
  [withSecond({ commitHash: 'abcdef0' }), 400, 'leads to the commit abcdef0'],
  [withSecond({ messageType: 'Other' }), 400, 'no descriptor for Other'],
  [withSecond({ messageTypeVersion: '7.0.0' }), 400, 'has no version 7.0.0'],
  [withSecond({ registryUrl: `${registry.url}/../../elsewhere` }), 400, 'not among the allowed URLs'],
  [withSecond({ registryUrl: `${registry.url}-gone` }), 503, 'cannot be read'],
  [{ json: { contracts: null } }, 400, 'Field contracts must be a list'],
  [{ body: '{"contracts": [' }, 400, 'not valid JSON'],
  [{ body: `{"contracts":[],"a":${'['.repeat(500)}${']'.repeat(500)}}` }, 400, 'limit of 500 levels'],
  [{ body: ' '.repeat(100_001) }, 413, '100000 bytes'],
  [{ body: 'a=b', headers: { 'content-type': 'text/plain' } }, 415, 'content-type'],
])('bad upload %# is refused with its cause, and changes nothing', async (request, status, detail) => {
  const app = randomUUID();
  await service.upload(app, '1', [on('old')]);
  expect((await service.call('PUT', ['contracts', app, '1'], request)).json).toMatchObject({
    status,
    detail: expect.stringContaining(detail),
  });
  expect(await topicsOf(app)).toEqual(['old']);
});

test.each(['utf8', 'utf16le'])('a body in %s with a byte order mark is read', async (encoding) => {
  const app = randomUUID();
  await service.call('PUT', ['contracts', app, '1'], {
    body: Buffer.from(`\ufeff${JSON.stringify({ contracts: [{ ...on('a'), encryptionKeyId: 'tür' }] })}\r\n`, encoding),
  });
  expect(await listed(app)).toMatchObject([{ encryptionKeyId: 'tür' }]);
});

test('the last ten deployments are listed, newest first', async () => {
  for (let version = 1; version <= 12; version++) await service.call('PUT', ['deployments', 'app', version, 'dev']);
  const { json } = await service.call('GET', ['deployments']);
  expect(json.map(({ appVersion }) => Number(appVersion))).toEqual([12, 11, 10, 9, 8, 7, 6, 5, 4, 3]);
  expect(json[0]).toEqual({
    appName: 'app',
    appVersion: '12',
    environment: 'DEV',
    createdAt: expect.stringMatching(/Z$/),
  });
});

describe('the deployment check', () => {
  const { deploy, environment } = landscapeOn(service, registry);
  const check = async (contracts, app = randomUUID(), version = 'planned') => {
    if (contracts) await service.upload(app, 'planned', contracts);
    const { status, json } = await service.call('GET', ['deployments', 'compatibility', app, version, environment]);
    return { status, ...json };
  };
  beforeAll(async () => {
    await deploy('billing', [contract('CONSUMER')], 'b1');
    await deploy('shop', [contract('PRODUCER')], 's1');
    await deploy('audit', [contract('CONSUMER')]);
    await deploy('audit', undefined, 'a2');
  });

  test('a breaking producer gets 412, with the apps and the field', async () => {
    const interaction = { messageType: TYPE, topic: 'orders' };
    const target = {
      ...interaction,
      appName: 'billing',
      appVersion: 'b1',
      messageTypeVersion: '1.0.0',
      role: 'CONSUMER',
    };
    expect(await check([contract('PRODUCER', '2.0.0')], 'kiosk')).toEqual({
      status: 412,
      compatible: false,
      notices: [],
      existing: [],
      waived: [],
      message: expect.stringMatching(/billing b1 .* kiosk planned .* at count\. .*unknown: audit a2/),
      interactions: [target],
      warnings: [{ code: 'UNKNOWN_COUNTERPART', message: expect.stringContaining('audit a2') }],
      incompatibilities: [
        {
          source: {
            ...interaction,
            appName: 'kiosk',
            appVersion: 'planned',
            messageTypeVersion: '2.0.0',
            role: 'PRODUCER',
          },
          target,
          schemaIncompatibilities: [
            { incompatibilityType: 'TYPE_MISMATCH', part: 'value', location: 'count', message: expect.any(String) },
          ],
        },
      ],
    });
  });

  test.each([
    [200, 'is compatible with its counterparts', () => check([contract('CONSUMER', '2.0.0')])],
    [412, 'at currency', () => check([contract('CONSUMER', '3.0.0')])],
    [200, 'has no counterparts', () => check([contract('CONSUMER', '4.0.0', { topic: 'other' })])],
    [
      412,
      'writes to own',
      () => check([contract('CONSUMER', '4.0.0', { topic: 'own' }), contract('PRODUCER', '1.0.0', { topic: 'own' })]),
    ],
    [200, 'its upload is empty', () => check([])],
    [200, 'has never uploaded', () => check(undefined)],
    [412, 'has no upload', () => check([], randomUUID(), 'other')],
  ])('%i: %s', async (status, message, ask) => {
    expect(await ask()).toMatchObject({
      status,
      compatible: status === 200,
      message: expect.stringContaining(message),
    });
  });
});

test.each([
  ['GET', ['contracts'], 'reader'],
  ['GET', ['deployments'], 'reader'],
  ['GET', ['deployments', 'compatibility', 'a', '1', 'x'], 'reader'],
  ['GET', ['depupdate', 'message-types', 'a:b'], 'reader'],
  ['GET', ['renovate', 'message-types', 'a:b', 'explanation'], 'reader'],
  ['GET', ['presets', 'global.json'], 'reader'],
  ['PUT', ['contracts', 'a', '1'], 'uploader'],
  ['PUT', ['deployments', 'a', '1', 'x'], 'uploader'],
  ['DELETE', ['contracts', 'a', '1'], 'writer'],
  ['DELETE', ['deployments', 'a', 'x'], 'writer'],
])('%s %j needs at least the %s', async (method, path, least) => {
  const statusAs = async (authorization) => (await service.call(method, path, { headers: { authorization } })).status;
  const users = ['reader', 'uploader', 'writer'];
  expect([await statusAs(undefined), await statusAs(basic('writer', 'wrong'))]).toEqual([401, 401]);
  for (const [rank, user] of users.entries())
    expect(rank < users.indexOf(least) ? [403] : [200, 201, 400]).toContain(await statusAs(basic(user)));
});

test.each([
  [basic('hashed', 'pä:ss'), 200],
  [`Basic ${btoa('hashed:pä:ss')}`, 200],
  [basic('hashed', 'pä'), 401],
  [basic('plain', '$1$a:b'), 200],
  [basic('reader', 'reader-password:more'), 401],
  [basic('Reader', 'reader-password'), 401],
  ['Basic', 401],
])('the credentials %s get %i', async (authorization, status) => {
  const answer = await service.call('GET', ['deployments'], { headers: { authorization } });
  expect([answer.status, answer.headers['www-authenticate']?.slice(0, 5)]).toEqual([
    status,
    status === 401 ? 'Basic' : undefined,
  ]);
});

test('a flood of wrong passwords is refused in part, and holds up no other user', async () => {
  const user = (username, cost) => ({ username, password: hashSync(`${username}-password`, cost) });
  const own = await startContracts({ '.users.read-users': [user('flooded', 10), user('quiet', 4)] });
  const order = [];
  const ask = async (name, password?) => {
    const { status } = await own.call('GET', ['deployments'], { headers: { authorization: basic(name, password) } });
    order.push(status);
    return status;
  };
  const flood = Array.from({ length: 60 }, (_, attempt) => ask('flooded', `wrong ${attempt}`));
  await Promise.any(flood);
  expect(await ask('quiet')).toBe(200);
  expect(new Set(await Promise.all(flood))).toEqual(new Set([401, 429]));
  expect(order.slice(order.indexOf(200)).length).toBeGreaterThan(20);
  expect(await ask('flooded')).toBe(200);
});
