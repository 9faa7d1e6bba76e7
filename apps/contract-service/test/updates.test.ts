import { randomUUID } from 'node:crypto';
import { eventFiles, eventually, send } from '@waypost/testing';
import fc from 'fast-check';
import {
  BOTH_WAYS,
  COORDINATE,
  FIELDS,
  FOLDER,
  landscapeOn,
  newRegistry,
  outcome,
  startContracts,
  TYPE,
} from './contract-service.js';

const service = await startContracts();
const withPair = (registry?) => landscapeOn(service, registry).withPair();
const logged = (environment) =>
  eventually('the query is logged', () => {
    const line = service.program.output.split('\n').findLast((text) => text.includes(`"environment":"${environment}"`));
    return line && JSON.parse(line);
  });

test('global mode needs both directions, an app only its own, and versions come in their order', async () => {
  const { releases, environment } = await withPair();
  expect(await releases()).toEqual(BOTH_WAYS);
  expect(await logged(environment)).toMatchObject({
    mode: 'global',
    packageName: COORDINATE,
    currentValue: '1.0.0',
    deployedContracts: 2,
    candidates: 5,
    compatible: 2,
  });
  expect(await releases({ appName: 'billing' })).toEqual([...BOTH_WAYS, '2.0.0']);
  expect(await releases({ appName: 'shop', environment: environment.toLowerCase() })).toEqual([...BOTH_WAYS, '3.0.0']);
  expect(await releases({ currentValue: '1.10.0-rc.1+build' })).toEqual(['1.10.0']);
});

test('the other route gives the same answer, and the environment is PROD unless it is named', async () => {
  await landscapeOn(service, undefined, 'prod').withPair();
  const answer = await service.call('GET', ['renovate', 'message-types', 'any.group:ORDER_EVENT'], {
    query: { currentValue: '1.9.0' },
  });
  expect(answer.json).toEqual({ releases: [{ version: '1.10.0' }] });
});

test('the explanation names the blockers, their field and who has to move first', async () => {
  const { explain, registry, deploy, contract } = await withPair();
  const appVersion = await deploy('billing', [contract('CONSUMER')]);
  const { commit, reason, candidates } = await explain({ appName: 'shop' });
  expect([commit, reason]).toEqual([registry.git('rev-parse', 'HEAD'), undefined]);
  expect(candidates.map(({ version, safe, rollout }) => `${version} ${safe} ${rollout}`)).toEqual([
    '1.9.0 true any-order',
    '1.10.0 true any-order',
    '2.0.0 false consumers-first',
    '3.0.0 true producers-first',
    '4.0.0 false not-in-place',
  ]);
  expect(candidates[2].blockers).toEqual([
    {
      appName: 'billing',
      appVersion,
      topic: 'orders',
      role: 'CONSUMER',
      incompatibilityType: 'TYPE_MISMATCH',
      part: 'value',
      location: 'count',
      message: expect.stringContaining('long'),
    },
  ]);
});

const descriptor = (content) => ({
  [`${FOLDER}/${TYPE}.json`]: typeof content === 'string' ? content : JSON.stringify(content),
});
const listing = (...versions) =>
  descriptor({
    eventName: TYPE,
    definingSystem: 'shop',
    versions: versions.map((version) => ({ version, valueSchema: '1.0.0.avdl' })),
  });

test.each([
  [
    'NO_DEPLOYED_CONTRACTS',
    async ({ deploy }) => void (await Promise.all([deploy('shop', []), deploy('billing', [])])),
  ],
  [
    'APP_NOT_DEPLOYED',
    async ({ environment }) => void (await service.call('DELETE', ['deployments', 'shop', environment])),
  ],
  [
    'NO_COUNTERPART',
    ({ deploy, contract }) =>
      deploy('shop', [contract('PRODUCER'), contract('PRODUCER', '1.0.0', { topic: 'unread' })]),
  ],
  ['UNKNOWN_CONTRACTS', ({ deploy }) => deploy('billing')],
  ['UNKNOWN_CONTRACTS', ({ deploy }) => deploy('shop')],
  [
    'AMBIGUOUS_SOURCE',
    ({ deploy, contract }) => deploy('audit', [contract('CONSUMER', '1.0.0', { registryUrl: newRegistry().url })]),
  ],
  [
    'AMBIGUOUS_SOURCE',
    ({ deploy, contract, registry }) => (
      registry.git('branch', 'next'),
      deploy('audit', [contract('CONSUMER', '1.0.0', { branch: 'next' })])
    ),
  ],
  ['REVISION_NOT_FOUND', ({ registry }) => registry.git('branch', '--move', 'trunk')],
  ['DESCRIPTOR_NOT_FOUND', ({ registry }) => (registry.git('rm', `${FOLDER}/${TYPE}.json`), registry.commit({}))],
  [
    'DESCRIPTOR_NOT_FOUND',
    ({ registry }) => registry.commit(descriptor({ eventName: TYPE, definingSystem: 'other', versions: [] })),
  ],
  [
    'AMBIGUOUS_DESCRIPTOR',
    ({ registry }) =>
      registry.commit({ 'descriptor/shop/command/x/orderevent.json': Object.values(listing('1.0.0'))[0] }),
  ],
  ['MALFORMED_DESCRIPTOR', ({ registry }) => registry.commit(descriptor('{"eventName":'))],
  ['MALFORMED_DESCRIPTOR', ({ registry }) => registry.commit(descriptor({ eventName: TYPE, versions: {} }))],
  ['MALFORMED_VERSION', ({ registry }) => registry.commit(listing('1.1.0', 'v1.2.0'))],
  ['MALFORMED_VERSION', ({ registry }) => registry.commit(listing('1.1.0', '1.1.0'))],
])('%s gives no release, and is explained, logged and counted', async (reason, change) => {
  const landscape = await withPair();
  await change(landscape);
  expect(await landscape.releases({ appName: 'shop' })).toEqual([]);
  expect(await logged(landscape.environment)).toMatchObject({
    mode: 'app-specific',
    appName: 'shop',
    reason,
    compatible: 0,
  });
  expect(await landscape.explain({ appName: 'shop' })).toEqual({
    reason,
    detail: expect.any(String),
    candidates: [],
    notices: [],
  });
  expect((await send(`${service.url}/metrics`)).text).toContain(`contract_fail_closed_total{reason="${reason}"}`);
});

test('an app with unknown contracts counts by its latest upload and by its last known deployment, and only where it is compared', async () => {
  const { deploy, contract, releases } = await withPair();
  const [wasConsumer, willConsume, elsewhere] = [randomUUID(), randomUUID(), randomUUID()];
  await deploy(randomUUID());
  await deploy(elsewhere, [contract('CONSUMER', '1.0.0', { topic: 'other' })]);
  await deploy(elsewhere);
  expect([await releases({ appName: 'shop' }), await releases()]).toEqual([[...BOTH_WAYS, '3.0.0'], []]);

  await deploy(wasConsumer, [contract('CONSUMER')]);
  await service.upload(wasConsumer, 'later', []);
  await deploy(wasConsumer);
  expect(await releases({ appName: 'shop' })).toEqual([]);
  await deploy(wasConsumer, undefined, 'later');

  await deploy(willConsume, []);
  await deploy(willConsume);
  expect(await releases({ appName: 'shop' })).toHaveLength(3);
  await service.upload(willConsume, 'later', [contract('CONSUMER')]);
  expect(await releases({ appName: 'shop' })).toEqual([]);
});

test('the default branch is the same source as its name, and deployed schemas stay as they were uploaded', async () => {
  const { deploy, contract, releases, registry } = await withPair();
  await deploy('audit', [contract('CONSUMER', '1.0.0', { branch: null, registryUrl: `${registry.url}/` })]);
  registry.commit(eventFiles(TYPE, { ...FIELDS, '1.0.0': FIELDS['4.0.0'] }));
  expect(await releases()).toEqual(BOTH_WAYS);
});

test('an unreadable candidate or a broken neighbour leaves the other versions standing', async () => {
  const { registry, releases, explain } = await withPair();
  registry.commit({
    ...eventFiles(TYPE, { ...FIELDS, '1.9.0': 'string id int count;', '1.11.0-beta': FIELDS['1.0.0'] }),
    'descriptor/shop/event/b/BEvent.json': '{',
  });
  registry.commit({ [`descriptor/billing/event/other/${TYPE}.json`]: '{' });
  expect(await releases()).toEqual(['1.10.0', '1.11.0-beta']);
  expect((await explain()).candidates[0]).toMatchObject({
    safe: false,
    problem: expect.stringMatching(/1\.9\.0\.avdl:2:\d+/),
  });
});

test.each([
  ['packageName', 'order-event', {}],
  ['packageName', 'group:--', {}],
  ['currentValue', COORDINATE, { currentValue: undefined }],
  ['currentValue', COORDINATE, { currentValue: 'v1.0.0' }],
  ['appName', COORDINATE, { appName: '' }],
  ['appName', COORDINATE, { appName: '  ' }],
  ['environment', COORDINATE, { environment: '' }],
])('a bad %s is refused by name', async (name, coordinate, query) => {
  const answer = await landscapeOn(service, {}).ask(query, [], coordinate);
  expect([outcome(answer), answer.json.detail]).toEqual(['400 INVALID_REQUEST', expect.stringContaining(name)]);
});

test('in any landscape and both modes, the releases are the safe versions of the explanation and of a model', async () => {
  // The rules of the three kinds of change, written apart from the Avro library.
  const reads = (reader, writer) =>
    (reader === '4.0.0') === (writer === '4.0.0') &&
    (writer !== '2.0.0' || reader === '2.0.0') &&
    (reader !== '3.0.0' || writer === '3.0.0');
  const candidates = [...BOTH_WAYS, '2.0.0', '3.0.0', '4.0.0'];
  const use = fc.record({
    role: fc.constantFrom('PRODUCER', 'CONSUMER'),
    topic: fc.constantFrom('a', 'a', 'b'),
    version: fc.constantFrom('1.0.0', '1.0.0', ...candidates),
  });
  const registry = newRegistry();
  let offered = 0;
  const property = fc.asyncProperty(
    fc.array(fc.array(use, { minLength: 1, maxLength: 2 }), { minLength: 1, maxLength: 4 }),
    async (apps) => {
      const { deploy, contract, releases, explain } = landscapeOn(service, registry);
      await Promise.all(
        apps.map((uses, n) =>
          deploy(
            `app${n}`,
            uses.map(({ role, topic, version }) => contract(role, version, { topic })),
          ),
        ),
      );
      const facing = apps[0].map((own) =>
        apps.flat().filter(({ role, topic }) => topic === own.topic && role !== own.role),
      );
      for (const [appName, others] of [
        [undefined, apps.flat()],
        ['app0', facing.every(({ length }) => length > 0) && facing.flat()],
      ]) {
        const fits = (candidate) =>
          others.every(({ role, version }) =>
            role === 'PRODUCER' ? reads(candidate, version) : reads(version, candidate),
          );
        const expected = others ? candidates.filter(fits) : [];
        const explained = (await explain({ appName })).candidates;
        expect([
          await releases({ appName }),
          explained.filter(({ safe }) => safe).map(({ version }) => version),
        ]).toEqual([expected, expected]);
        expect(explained.every(({ safe, blockers }) => safe === (blockers.length === 0))).toBe(true);
        offered += expected.length;
      }
    },
  );
  await fc.assert(property, { seed: 5, numRuns: 60 });
  expect(offered).toBeGreaterThan(50);
});

test("a preset has the service's public address", async () => {
  const own = await startContracts({ '.public-url': 'https://contracts.example/' });
  expect((await own.call('GET', ['presets', 'global.json'])).text).toContain('"https://contracts.example/api/');
});
