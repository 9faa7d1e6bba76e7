import { randomUUID } from 'node:crypto';
import { eventFiles, sql } from '@waypost/testing';
import { basic, FIELDS, FOLDER, landscapeOn, newRegistry, outcome, startContracts, TYPE } from './contract-service.js';

const service = await startContracts({
  '.users.upload-contract-users': [{ username: 'team', password: 'team-password', apps: ['shop-*', 'a.b'] }],
});
const replica = await startContracts({ 'datasource.url': service.databaseUrl });
const registry = newRegistry({
  ...eventFiles(TYPE, { ...FIELDS, '1.2.0': '' }),
  [`${FOLDER}/1.2.0.avdl`]: `@namespace("moved") protocol P { record ${TYPE} { ${FIELDS['1.0.0']} } }`,
});

/** An environment and apps of its own. A version of an app is named after the version of the type that it uses. */
function scene(on = service) {
  const { contract, deploy, environment } = landscapeOn(on, registry);
  const app = (name) => `${name}-${environment}`;
  const contractsOf = (name, version) =>
    version === 'none' ? [] : [contract(name.startsWith('reader') ? 'CONSUMER' : 'PRODUCER', version)];
  const upload = (name, version) => on.upload(app(name), version, contractsOf(name, version));
  const reservation = (name, version) => ['deployments', app(name), version, environment, 'reservation'];
  const check = async (name, version, query = {}) => {
    await upload(name, version);
    return on.call('GET', ['deployments', 'compatibility', app(name), version, environment], { query });
  };
  return {
    app,
    environment,
    upload,
    check,
    run: (name, version) => deploy(app(name), contractsOf(name, version), version),
    warnings: async (name, version) => (await check(name, version)).json.warnings.map(({ code }) => code),
    reserve: (name, version, by = on) => by.call('PUT', reservation(name, version)),
    release: (name, version) => on.call('DELETE', reservation(name, version)),
    async plan(versions, query = {}) {
      for (const [name, version] of Object.entries(versions)) await upload(name, version);
      const apps = Object.entries(versions).map(([name, appVersion]) => ({ appName: app(name), appVersion }));
      const headers = { authorization: basic('reader'), 'content-type': 'application/json' };
      return on.call('POST', ['deployments', 'plans', environment], { json: { apps }, query, headers });
    },
  };
}

describe('a warning', () => {
  test('of an environment where nothing ever ran is a no only if the check is strict', async () => {
    const { check } = scene();
    const [lenient, strict] = [await check('reader', '1.0.0'), await check('reader', '1.0.0', { strict: true })];
    expect([lenient.status, strict.status, strict.json.compatible]).toEqual([200, 412, false]);
    expect(strict.json.warnings).toEqual([{ code: 'UNKNOWN_ENVIRONMENT', message: expect.any(String) }]);
    expect(outcome(await check('reader', '1.0.0', { strict: 'ture' }))).toBe('400 INVALID_REQUEST');
  });

  test('of an unknown app is a no if a known one differs only in letter case', async () => {
    const { run, app, environment } = scene();
    await run('writer', '1.0.0');
    const ask = (name) => service.call('GET', ['deployments', 'compatibility', app(name), '1', environment]);
    expect(await ask('wirter')).toMatchObject({ status: 200, json: { warnings: [{ code: 'UNKNOWN_APP' }] } });
    expect(await ask('Writer')).toMatchObject({
      status: 412,
      json: { message: expect.stringContaining(app('writer')) },
    });
    expect((await ask('writer')).json.message).toContain('upload an empty list');
  });

  test('names a counterpart whose version has no upload, also once it is replaced', async () => {
    const { run, app, environment, warnings } = scene();
    await run('writer', '1.0.0');
    expect(await warnings('reader', '1.0.0')).toEqual([]);
    await service.call('PUT', ['deployments', app('writer'), 'never-uploaded', environment]);
    expect(await warnings('reader', '1.0.0')).toEqual(['UNKNOWN_COUNTERPART']);
    await run('writer', '1.9.0');
    expect(await warnings('reader', '1.0.0')).toEqual(['UNKNOWN_COUNTERPART']);
  });

  test.each([
    ['replaced', ({ run }) => run('writer', '4.0.0')],
    ['undeployed', ({ app, environment }) => service.call('DELETE', ['deployments', app('writer'), environment])],
  ])('of what a producer that was %s left on the topic lasts for seven days', async (_how, retire) => {
    const here = scene();
    const age = (days) =>
      sql(
        service.databaseUrl,
        `UPDATE retired_deployment SET retired_at = now() - interval '${days} days' WHERE environment = '${here.environment}'`,
      );
    await here.run('writer', '1.0.0');
    await retire(here);
    await age(6.9);
    expect(await here.warnings('reader', '4.0.0')).toEqual(['BACKLOG_UNREADABLE']);
    await age(7.1);
    expect(await here.warnings('reader', '4.0.0')).toEqual([]);
  });

  test('of the last producer leaving counts neither one that stays, nor on one that is about to leave', async () => {
    const { run, warnings, upload, reserve } = scene();
    await run('writer', '1.0.0');
    expect(await warnings('writer', 'none')).toEqual([]);
    await run('reader', '1.0.0');
    expect(await warnings('writer', 'none')).toEqual(['LAST_PRODUCER_REMOVED']);
    await run('writer2', '1.0.0');
    expect(await warnings('writer', 'none')).toEqual([]);
    await upload('writer2', 'none');
    await reserve('writer2', 'none');
    expect(await warnings('writer', 'none')).toEqual(['LAST_PRODUCER_REMOVED']);
  });

  test('tells of a root record in another namespace', async () => {
    const { run, check } = scene();
    await run('reader', '1.0.0');
    expect(await check('writer', '1.2.0')).toMatchObject({
      status: 200,
      json: {
        warnings: [{ code: 'TYPE_MOVED', message: expect.stringMatching(/moved\.OrderEvent.*shop\.OrderEvent/) }],
      },
    });
  });

  test('is a no for everyone if the settings say so, and an environment that they do not list is refused', async () => {
    const strict = await startContracts({ '.gate.strict': true, '.environments': ['prod'] });
    const ask = (environment) =>
      strict.call('GET', ['deployments', 'compatibility', 'a', '1', environment], { query: { strict: false } });
    expect([(await ask('Prod')).status, outcome(await ask('prdo'))]).toEqual([412, '400 INVALID_REQUEST']);
    expect(outcome(await strict.call('PUT', ['deployments', 'a', '1', 'prdo']))).toBe('400 INVALID_REQUEST');
  });
});

describe('a reservation', () => {
  /** The writer 2.0.0 and the reader 1.0.0 each fit what is deployed, but not each other. */
  async function rivals() {
    const here = scene();
    await Promise.all([here.run('writer', '1.0.0'), here.run('reader', '2.0.0')]);
    await Promise.all([here.upload('writer', '2.0.0'), here.upload('reader', '1.0.0')]);
    return here;
  }

  test('goes to one of two pipelines that ask two replicas at once', async () => {
    for (let round = 0; round < 15; round++) {
      const { reserve } = await rivals();
      const answers = await Promise.all([reserve('writer', '2.0.0'), reserve('reader', '1.0.0', replica)]);
      expect(answers.map(({ status }) => status).sort()).toEqual([201, 412]);
    }
  });

  test('goes to each of thirty pipelines that fit one another', async () => {
    const { upload, reserve } = scene();
    const names = Array.from({ length: 30 }, (_, index) => `${index % 2 ? 'reader' : 'writer'}${index}`);
    for (const name of names) await upload(name, '1.0.0');
    const answers = await Promise.all(
      names.map((name, index) => reserve(name, '1.0.0', index % 3 ? service : replica)),
    );
    expect(answers.map(({ status }) => status)).toEqual(names.map(() => 201));
  });

  test.each([
    ['it is given up', ({ release }) => release('writer', '2.0.0')],
    ["the app's next deployment", ({ run }) => run('writer', '1.9.0')],
    [
      'thirty minutes are over',
      ({ environment }) =>
        sql(
          service.databaseUrl,
          `UPDATE reservation SET expires_at = expires_at - interval '30 minutes' WHERE environment = '${environment}'`,
        ),
    ],
  ])('counts in other checks until %s', async (_when, end) => {
    const here = await rivals();
    expect([(await here.reserve('writer', '2.0.0')).status, (await here.reserve('writer', '2.0.0')).status]).toEqual([
      201, 201,
    ]);
    expect(await here.check('reader', '1.0.0')).toMatchObject({
      status: 412,
      json: { message: expect.stringContaining('Reserved, and not yet deployed') },
    });
    await end(here);
    expect((await here.check('reader', '1.0.0')).status).toBe(200);
  });
});

describe('a plan', () => {
  async function running() {
    const here = scene();
    await Promise.all([here.run('writer', '1.0.0'), here.run('reader', '1.0.0')]);
    return here;
  }
  const namesIn = ({ json }) => json.order.map(({ appName }) => appName.split('-')[0]);

  test.each([
    ['2.0.0', ['reader', 'writer']],
    ['3.0.0', ['writer', 'reader']],
  ])('for the move to %s has the order %j, however the apps are listed', async (version, order) => {
    const { plan } = await running();
    expect(namesIn(await plan({ writer: version, reader: version }))).toEqual(order);
    expect(namesIn(await plan({ reader: version, writer: version }))).toEqual(order);
  });

  test('warns of the messages that an earlier step leaves on the topic', async () => {
    const { plan } = await running();
    const versions = { writer: '3.0.0', reader: '3.0.0' };
    expect((await plan(versions)).json.warnings).toMatchObject([{ code: 'BACKLOG_UNREADABLE' }]);
    expect((await plan(versions, { strict: true })).status).toBe(412);
  });

  test('lets a new producer take a topic over before the old one leaves it', async () => {
    const answer = await (await running()).plan({ writer: 'none', writer2: '1.0.0' });
    expect([namesIn(answer), answer.json.warnings]).toEqual([['writer2', 'writer'], []]);
  });

  test('that is strict goes back on a step that leads to a warning', async () => {
    const { run, plan } = scene();
    await run('writer', '1.0.0');
    expect(namesIn(await plan({ reader: '1.0.0', writer: 'none' }, { strict: true }))).toEqual(['writer', 'reader']);
  });

  test('that has no order names the pairs', async () => {
    const { status, json } = await (await running()).plan({ writer: '4.0.0', reader: '4.0.0' });
    expect([status, json.incompatibilities.map(({ source }) => source.role)]).toEqual([412, ['PRODUCER', 'CONSUMER']]);
  });

  test.each([
    [{ apps: [] }, 'must not be empty'],
    [{ apps: [{ appName: 'a', version: '1' }] }, 'apps[0]'],
    [{ apps: ['1', '2'].map((appVersion) => ({ appName: 'a', appVersion })) }, 'names an app twice'],
  ])('of %j is refused', async (json, detail) => {
    const headers = { 'content-type': 'application/json' };
    expect((await service.call('POST', ['deployments', 'plans', 'A'], { json, headers })).json.detail).toContain(
      detail,
    );
  });
});

test.each([
  ['shop-web', 201],
  ['a.b', 201],
  ['axb', 403],
  ['my-shop-web', 403],
])('a user with a list of apps gets, for %s, %i', async (app, status) => {
  const given = { headers: { authorization: basic('team') }, json: { contracts: [] } };
  const [version, environment] = [randomUUID(), randomUUID()];
  const paths = [
    ['contracts', app, version],
    ...[['reservation'], []].map((end) => ['deployments', app, version, environment, ...end]),
  ];
  for (const path of paths) expect((await service.call('PUT', path, given)).status).toBe(status);
});

test('the history tells who did what, page by page, and only what changed something', async () => {
  const { app, environment, upload, reserve, run } = scene();
  await upload('writer', '1.0.0');
  await reserve('writer', '1.0.0');
  await run('writer', '1.0.0');
  const query = { messageType: TYPE, messageTypeVersion: '1.0.0', topic: 'orders', role: 'PRODUCER' };
  for (let round = 0; round < 2; round++) {
    await service.call('DELETE', ['deployments', app('writer'), environment]);
    await service.call('DELETE', ['contracts', app('writer'), '1.0.0'], { query });
  }
  const page = async (query) => (await service.call('GET', ['history'], { query })).json;
  const first = await page({ appName: app('writer'), size: 3 });
  const second = await page({ appName: app('writer'), size: 3, after: first.next });
  expect([...first.entries, ...second.entries].map(({ action }) => action)).toEqual([
    ...['CONTRACT_DELETED', 'UNDEPLOYED', 'DEPLOYED'],
    ...['UPLOADED', 'RESERVED', 'UPLOADED'],
  ]);
  expect(second.next).toBeUndefined();
  expect((await page({ env: environment.toLowerCase() })).entries).toEqual(
    ['UNDEPLOYED', 'DEPLOYED', 'RESERVED'].map((action) => {
      return {
        action,
        appName: app('writer'),
        appVersion: '1.0.0',
        environment,
        user: 'writer',
        at: expect.any(String),
      };
    }),
  );
});
