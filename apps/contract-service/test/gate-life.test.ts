import { request } from 'node:http';
import { eventFiles, eventually, sql } from '@waypost/testing';
import { Client } from 'pg';
import { basic, FIELDS, FOLDER, landscapeOn, newRegistry, outcome, startContracts, TYPE } from './contract-service.js';

const service = await startContracts({ '.java-avro-version': '1.12.2' });
const COMMAND = { commandName: 'Ship', versions: [{ version: '1.0.0', valueSchema: '1.avdl' }] };
/** 5.0.0 and 1.0.0 do not fit each other, and 4.9.0 fits both. */
const registry = newRegistry({
  ...eventFiles(TYPE, {
    ...FIELDS,
    '1.2.0': '',
    '4.9.0': 'string id; int count = 0; int n = 0;',
    '5.0.0': 'string id; int n;',
  }),
  [`${FOLDER}/1.2.0.avdl`]: `@namespace("moved") protocol P { record ${TYPE} { ${FIELDS['1.0.0']} } }`,
  ...eventFiles('ListEvent', { '1.0.0': 'array<int> a;', '1.1.0': 'array<double> a;' }),
  'descriptor/shop/command/ship/Ship.json': JSON.stringify(COMMAND),
  'descriptor/shop/command/ship/1.avdl': 'protocol P { record Ship { int id; } }',
});

/** An environment and apps of its own. An app whose name starts with `reader` is a consumer. */
function scene() {
  const landscape = landscapeOn(service, registry);
  const { contract, environment } = landscape;
  const app = (name) => `${name}-${environment}`;
  const path = (name, version) => [app(name), version, environment];
  const upload = (name, version, uses, more = {}) =>
    service.upload(
      app(name),
      version,
      uses ? [contract(name.startsWith('reader') ? 'CONSUMER' : 'PRODUCER', uses, more)] : [],
    );
  const record = (name, version) => service.call('PUT', ['deployments', ...path(name, version)]);
  const check = (name, version, query = {}, end = []) =>
    service.call('GET', ['deployments', 'compatibility', ...path(name, version), ...end], { query });
  const reservation =
    (method) =>
    (name, version, query = {}) =>
      service.call(method, ['deployments', ...path(name, version), 'reservation'], { query });
  return {
    ...{ ...landscape, app, upload, record, check, reserve: reservation('PUT'), cancel: reservation('DELETE') },
    run: (name, version, uses, more?) => upload(name, version, uses, more).then(() => record(name, version)),
    /** What the check has against a new app that uses this version. */
    async against(name, uses) {
      await upload(name, 'new', uses);
      const { incompatibilities, warnings } = (await check(name, 'new')).json;
      return [...incompatibilities.map(({ target }) => target.appVersion), ...warnings.map(({ code }) => code)];
    },
    waive: (name, version, json, user = 'writer') =>
      service.call('PUT', ['waivers', ...path(name, version)], {
        json,
        headers: { authorization: basic(user), 'content-type': 'application/json' },
      }),
    history: async (name) => (await service.call('GET', ['history'], { query: { appName: app(name) } })).json.entries,
    migrate: (to, type = TYPE) => service.call('GET', ['migrations', type], { query: { to, env: environment } }),
    age: (table, column, interval) =>
      sql(
        service.databaseUrl,
        `UPDATE ${table} SET ${column} = ${column} - interval '${interval}' WHERE environment = $1`,
        [environment],
      ),
  };
}

describe('of two reserved versions of an app', () => {
  async function reserved() {
    const here = scene();
    await here.run('writer', '1', '1.0.0');
    for (const version of ['2', '3']) {
      await here.upload('writer', version, '2.0.0');
      await here.reserve('writer', version);
    }
    return here;
  }

  test("the later outlasts the earlier's deployment, also if that was renewed and is recorded twice", async () => {
    const { reserve, record, against } = await reserved();
    await reserve('writer', '2');
    await record('writer', '2');
    await record('writer', '2');
    expect(await against('reader', '1.0.0')).toEqual(['2', '3']);
  });

  test("the later outlasts the earlier's deployment, also if that took more than 30 minutes", async () => {
    const { age, reserve, record, against } = await reserved();
    await age('reservation', 'expires_at', '31 minutes');
    await age('reservation', 'reserved_at', '31 minutes');
    await reserve('writer', '3');
    await record('writer', '2');
    expect(await against('reader', '1.0.0')).toEqual(['2', '3']);
  });

  test("the earlier ends with the later's deployment, and counts as backlog", async () => {
    const { record, against } = await reserved();
    await record('writer', '3');
    expect(await against('reader', '1.0.0')).toEqual(['3', 'BACKLOG_UNREADABLE']);
  });
});

describe("a producer's reservation", () => {
  async function reserved() {
    const here = scene();
    await here.run('writer', '1', '1.0.0');
    await here.upload('writer', '2', '2.0.0');
    await here.reserve('writer', '2');
    return here;
  }

  test.each([
    ['is cancelled', ({ cancel }) => cancel('writer', '2')],
    ['runs out', ({ age }) => age('reservation', 'expires_at', '31 minutes')],
    [
      'runs out, and is followed by one that never started,',
      async ({ age, reserve, cancel }) => {
        await age('reservation', 'expires_at', '31 minutes');
        await reserve('writer', '2');
        await cancel('writer', '2', { started: false });
      },
    ],
    [
      'is renewed by a later attempt that never started',
      async ({ age, reserve, cancel }) => {
        await age('reservation', 'reserved_at', '10 minutes');
        await reserve('writer', '2');
        await cancel('writer', '2', { started: false });
      },
    ],
    [
      'runs out, and is cancelled by a later attempt that never started,',
      async ({ age, cancel }) => {
        await age('reservation', 'expires_at', '31 minutes');
        await cancel('writer', '2', { started: false });
      },
    ],
  ])('that %s is backlog for seven days', async (_how, end) => {
    const here = await reserved();
    await end(here);
    expect(await here.against('reader', '1.0.0')).toEqual(['BACKLOG_UNREADABLE']);
    await here.age('reservation', 'expires_at', '7 days');
    await here.age('retired_deployment', 'retired_at', '7 days');
    expect(await here.against('reader', '1.0.0')).toEqual([]);
  });

  test('that never started leaves nothing, and the history has its one cancellation', async () => {
    const { cancel, against, history } = await reserved();
    const answers = [await cancel('writer', '2', { started: false }), await cancel('writer', '2')];
    expect(answers.map(({ json }) => json.cancelled)).toEqual([true, false]);
    expect(await against('reader', '1.0.0')).toEqual([]);
    expect((await history('writer')).slice(0, 2)).toMatchObject([
      { action: 'RESERVATION_CANCELLED', appVersion: '2', started: false },
      { action: 'RESERVED' },
    ]);
  });

  test('is deployed with the contracts for which it was made, and no migration is planned from others', async () => {
    const { upload, record, against, migrate } = await reserved();
    await upload('writer', '2', '1.0.0');
    await record('writer', '2');
    expect(await against('reader', '1.0.0')).toEqual(['CONTRACT_REPLACED']);
    expect((await migrate('5.0.0')).json).toMatchObject({ reason: 'UNKNOWN_CONTRACTS' });
  });

  test('keeps the contracts for which it was made', async () => {
    const { upload, cancel, against } = await reserved();
    await upload('writer', '2', '1.0.0');
    expect(await against('reader', '1.0.0')).toEqual(['CONTRACT_REPLACED']);
    await cancel('writer', '2');
    expect(await against('reader', '1.0.0')).toEqual(['BACKLOG_UNREADABLE']);
  });
});

test('a pipeline that leaves while it waits for its turn reserves nothing', async () => {
  const { upload, reserve, history, app, environment } = scene();
  await Promise.all([upload('writer', '1', '1.0.0'), upload('reader', '1', '1.0.0')]);
  const holder = new Client(service.databaseUrl);
  await holder.connect();
  await holder.query('SELECT pg_advisory_lock(hashtext($1))', [`waypost reservations ${environment}`]);
  const url = `${service.url}/api/deployments/${app('writer')}/1/${environment}/reservation`;
  const leaving = request(url, { method: 'PUT', headers: { authorization: basic('writer') } }).end();
  const waiting = `SELECT FROM pg_stat_activity WHERE wait_event = 'advisory' AND datname = current_database()`;
  await eventually('it waits', async () => (await sql(service.databaseUrl, waiting)).length > 0);
  await new Promise((resolve) => leaving.on('error', resolve).destroy());
  // An answer on another connection shows that the service has seen this one close.
  await history('writer');
  await holder.end();
  expect((await reserve('reader', '1')).json.interactions).toEqual([]);
});

describe('a deployed version that is uploaded again', () => {
  async function replaced() {
    const here = scene();
    await here.run('writer', '1', '2.0.0');
    await here.upload('writer', '1', '1.9.0');
    return here;
  }

  test('counts with the contracts that it was deployed with, however many uploads follow', async () => {
    const { upload, against } = await replaced();
    await upload('writer', '1', '4.0.0');
    await upload('writer', '1', '1.0.0');
    expect([await against('reader', '1.0.0'), await against('reader', '2.0.0')]).toEqual([['CONTRACT_REPLACED'], []]);
  });

  test.each([
    ['recorded again', ({ record }) => record('writer', '1')],
    ['replaced', ({ run }) => run('writer', '2', '1.0.0')],
  ])('leaves them as backlog once it is %s', async (_how, end) => {
    const here = await replaced();
    await end(here);
    expect(await here.against('reader', '1.0.0')).toEqual(['BACKLOG_UNREADABLE']);
  });

  test('loses a contract that a write user deletes, which the history names', async () => {
    const { app, against, history } = await replaced();
    const contract = { messageType: TYPE, messageTypeVersion: '2.0.0', topic: 'orders', role: 'PRODUCER' };
    await service.call('DELETE', ['contracts', app('writer'), '1'], { query: contract });
    expect(await against('reader', '1.0.0')).toEqual([]);
    expect((await history('writer'))[0]).toMatchObject({ action: 'CONTRACT_DELETED', contract });
  });

  test('is not its own baseline', async () => {
    const { run, upload, check } = scene();
    await Promise.all([run('writer', '1', '1.0.0'), run('reader', '1', '1.0.0')]);
    await upload('reader', '1', '4.0.0');
    expect((await check('reader', '1', { baseline: true })).status).toBe(412);
  });

  test('is told what it stops doing, also with a type that it no longer names', async () => {
    const { run, upload, check } = scene();
    await Promise.all(['writer', 'reader'].map((name) => run(name, '1', '1.0.0', { messageType: 'Ship' })));
    await upload('reader', '1', undefined);
    expect((await check('reader', '1')).json.warnings).toMatchObject([
      { code: 'MESSAGES_UNREAD', message: expect.stringContaining('It is a command') },
    ]);
  });
});

test('the first upload of a version that already runs is its baseline, in a reservation too', async () => {
  const { run, record, upload, reserve } = scene();
  await Promise.all([run('writer', '1', '4.0.0'), record('reader', '1')]);
  await Promise.all([upload('reader', '1', '1.0.0'), upload('reader', '2', '1.0.0')]);
  expect(await reserve('reader', '2', { baseline: true, strict: true })).toMatchObject({
    status: 201,
    json: { incompatibilities: [], existing: [{ code: 'INCOMPATIBLE', target: { appVersion: '1' } }] },
  });
});

describe('a waiver', () => {
  const REASON = { reason: "The topic's empty" };
  async function refused() {
    const here = scene();
    await Promise.all([here.run('writer', '1', '4.0.0'), here.upload('reader', '1', '1.0.0')]);
    return here;
  }

  test('lets its version pass for 24 hours, and is in the history', async () => {
    const { waive, check, age, history } = await refused();
    expect(await waive('reader', '1', REASON)).toMatchObject({
      status: 201,
      json: { waived: [{ code: 'INCOMPATIBLE' }] },
    });
    await age('waiver', 'expires_at', '23 hours');
    expect((await check('reader', '1', { strict: true })).status).toBe(200);
    await age('waiver', 'expires_at', '1 hour');
    expect((await check('reader', '1')).status).toBe(412);
    expect((await history('reader'))[0]).toMatchObject({ action: 'WAIVED', user: 'writer', ...REASON });
  });

  test('is for one version', async () => {
    const { waive, upload, check } = await refused();
    await Promise.all([waive('reader', '1', REASON), upload('reader', '2', '1.0.0')]);
    expect((await check('reader', '2')).status).toBe(412);
  });

  test.each([
    [REASON, 'uploader', '403 FORBIDDEN'],
    [{ reason: ' ' }, 'writer', '400 INVALID_REQUEST'],
    [{ ...REASON, hours: 100 }, 'writer', '400 INVALID_REQUEST'],
  ])('of %j by the user %s is %s', async (json, user, expected) => {
    expect(outcome(await scene().waive('reader', '1', json, user))).toBe(expected);
  });
});

test('a refused contract gets the versions that would pass, and fewer if the check is strict', async () => {
  const { run, upload, check } = scene();
  await Promise.all([run('writer', '1', '2.0.0'), upload('reader', '1', '4.0.0'), upload('writer', '2', '4.0.0')]);
  const versionsOf = async (name, version, query?) =>
    (await check(name, version, query, ['alternatives'])).json.alternatives.map(({ versions }) => versions);
  expect([await versionsOf('reader', '1'), await versionsOf('writer', '2')]).toEqual([[['2.0.0']], []]);
  await run('reader', '0', '3.0.0');
  await run('reader', '0', '1.0.0');
  expect(await versionsOf('writer', '2')).toEqual([['1.0.0', '1.2.0', '1.9.0', '1.10.0', '3.0.0', '4.9.0']]);
  expect((await versionsOf('writer', '2', { strict: true }))[0]).not.toContain('1.2.0');
});

describe('a migration', () => {
  async function running() {
    const here = scene();
    await Promise.all(['writer', 'reader', 'reader2'].map((name) => here.run(name, '0', '1.0.0')));
    return here;
  }

  test('takes the smaller side through a version between, and the gate passes each step', async () => {
    const { migrate, upload, check, record } = await running();
    const { steps } = (await migrate('5.0.0', 'order-event')).json;
    const taken = steps.map(({ appName, messageTypeVersion }) => [appName.split('-')[0], messageTypeVersion]);
    expect(taken.join(' ')).toBe('writer,4.9.0 reader,5.0.0 reader2,5.0.0 writer,5.0.0');
    for (const [name, uses] of taken) {
      await upload(name, uses, uses);
      expect((await check(name, uses)).status).toBe(200);
      await record(name, uses);
    }
    expect((await migrate('5.0.0')).json.steps).toEqual([]);
  });

  test('exists for the versions that the explanation calls in-steps', async () => {
    const { candidates } = await (await running()).explain({ currentValue: '3.0.0' });
    expect(candidates.map(({ rollout }) => rollout)).toEqual(['not-in-place', 'any-order', 'in-steps']);
  });

  test('that does not exist names the pairs', async () => {
    const { status, json } = await (await running()).migrate('4.0.0');
    expect([status, json.incompatibilities.map(({ target }) => target.role).sort()]).toEqual([
      412,
      ['CONSUMER', 'CONSUMER', 'PRODUCER'],
    ]);
  });

  test('is refused for an unknown version, an unused type, and a user whose contracts are unknown', async () => {
    const { migrate, record } = await running();
    expect(outcome(await migrate('9.0.0'))).toBe('400 INVALID_REQUEST');
    expect(await migrate('1.0.0', 'OrdrEvent')).toMatchObject({
      status: 412,
      json: { reason: 'NO_DEPLOYED_CONTRACTS' },
    });
    await record('reader', 'never-uploaded');
    expect(await migrate('5.0.0')).toMatchObject({ status: 412, json: { reason: 'UNKNOWN_CONTRACTS' } });
  });
});

describe('strict updates', () => {
  test('leave out a version in another namespace, for an app and for all', async () => {
    const { run, app, releases, explain } = scene();
    await Promise.all([run('writer', '1', '1.0.0'), run('reader', '1', '1.0.0')]);
    for (const appName of [app('reader'), undefined]) {
      const lenient = await releases({ appName });
      expect([lenient[0], await releases({ appName, strict: true })]).toEqual(['1.2.0', lenient.slice(1)]);
    }
    expect((await explain({ strict: true })).candidates[0]).toMatchObject({ refusals: [{ code: 'TYPE_MOVED' }] });
  });

  test('leave out a version that cannot read the backlog', async () => {
    const { run, app, releases } = scene();
    await run('writer', '1', '2.0.0');
    await Promise.all([run('writer', '2', '1.0.0'), run('reader', '1', '1.0.0')]);
    expect(await releases({ appName: app('reader'), strict: true })).toEqual(['2.0.0']);
  });
});

test('the explanation of an app without a counterpart notices a similar topic', async () => {
  const { run, app, explain } = scene();
  await Promise.all([run('writer', '1', '1.0.0'), run('reader', '1', '1.0.0', { topic: 'Orders' })]);
  expect(await explain({ appName: app('reader') })).toMatchObject({ notices: [{ code: 'SIMILAR_TOPIC' }] });
});

test('with the defective release of Avro in the settings, an update that meets its defect is blocked', async () => {
  const { run, app, explain } = scene();
  await Promise.all(['writer', 'reader'].map((name) => run(name, '1', '1.0.0', { messageType: 'ListEvent' })));
  expect((await explain({ appName: app('reader') }, 'a:list-event')).candidates).toMatchObject([
    { safe: false, blockers: [{ incompatibilityType: 'DECODER_DEFECT' }] },
  ]);
});

test("a type's uses are what is deployed, what is reserved, and the producers in the backlog", async () => {
  const { run, upload, reserve, environment } = scene();
  for (const name of ['writer', 'reader']) for (const version of ['1', '2']) await run(name, version, '1.0.0');
  await upload('reader', '3', '1.9.0');
  await reserve('reader', '3');
  const { uses } = (await service.call('GET', ['deployments', 'uses', TYPE], { query: { env: environment } })).json;
  expect(uses.map(({ role, appVersion, standing }) => `${role} ${appVersion} ${standing}`)).toEqual([
    ...['CONSUMER 2 deployed', 'CONSUMER 3 reserved'],
    ...['PRODUCER 1 retired', 'PRODUCER 2 deployed'],
  ]);
});
