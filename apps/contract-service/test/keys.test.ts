import { renameSync } from 'node:fs';
import { eventFiles, eventually, sql } from '@waypost/testing';
import { FIELDS, FOLDER, landscapeOn, newRegistry, startContracts, TYPE } from './contract-service.js';

const service = await startContracts();

const KEYS = {
  '1.0.0': 'record Key { Id id; } record Id { string value; }',
  '1.1.0': 'record Id { string value; } record Key { Id id; Key? parent = null; }',
  '1.2.0': 'record Key { Id id; } record Id { int value; }',
  '1.3.0': undefined,
  '1.4.0': 'record Key { string id; } record Other { int id; }',
  '1.5.0': null,
};

function keyedRegistry() {
  const versions = Object.entries(KEYS).map(([version, key]) => {
    return { version, valueSchema: '1.0.0.avdl', keySchema: key === undefined ? key : `key-${version}.avdl` };
  });
  const keyFiles = Object.entries(KEYS).flatMap(([version, key]) =>
    key ? [[`${FOLDER}/key-${version}.avdl`, key]] : [],
  );
  return newRegistry({
    ...eventFiles(TYPE, FIELDS),
    ...Object.fromEntries(keyFiles),
    [`${FOLDER}/${TYPE}.json`]: JSON.stringify({ eventName: TYPE, definingSystem: 'SHOP', versions }),
  });
}

test('a key is compared where both sides have one, and one that cannot be read makes its version unreadable', async () => {
  const { deploy, contract, explain } = landscapeOn(service, keyedRegistry());
  await deploy('shop', [contract('PRODUCER')]);
  expect((await explain()).candidates).toMatchObject([
    { version: '1.1.0', safe: true },
    { version: '1.2.0', safe: false, blockers: [{ part: 'key', location: 'id.value' }] },
    { version: '1.3.0', safe: true },
    { version: '1.4.0', safe: false, problem: expect.stringMatching(/key schema.*nothing uses Key or Other/) },
    { version: '1.5.0', safe: false, problem: expect.stringMatching(/key schema.*key-1.5.0.avdl is not/) },
  ]);
});

test('a key in another namespace is a warning', async () => {
  const registry = keyedRegistry();
  registry.commit({ [`${FOLDER}/key-1.1.0.avdl`]: `namespace moved; ${KEYS['1.0.0']}` });
  const { deploy, contract, environment } = landscapeOn(service, registry);
  await deploy('shop', [contract('PRODUCER')]);
  await service.upload('kiosk', '1', [contract('CONSUMER', '1.1.0')]);
  const { json } = await service.call('GET', ['deployments', 'compatibility', 'kiosk', '1', environment]);
  expect(json.warnings).toMatchObject([{ code: 'TYPE_MOVED', message: expect.stringContaining('moved.Key') }]);
});

describe('contracts that were stored without their key', () => {
  async function storedEarlier() {
    const own = await startContracts();
    const here = landscapeOn(own, keyedRegistry());
    await here.deploy('shop', [here.contract('PRODUCER')], '1');
    await own.upload('billing', '1', [here.contract('CONSUMER', '1.2.0')]);
    await sql(own.databaseUrl, 'UPDATE contract SET value_hash = NULL, key_hash = NULL');
    return here;
  }

  test('get it in the background, from their own commit', async () => {
    const { registry, service: earlier } = await storedEarlier();
    registry.commit({ [`${FOLDER}/key-1.2.0.avdl`]: KEYS['1.0.0'] });
    await startContracts({ 'datasource.url': earlier.databaseUrl });
    const keys = () => sql(earlier.databaseUrl, 'SELECT DISTINCT key_hash FROM contract WHERE key_hash IS NOT NULL');
    expect(await eventually('both keys', async () => (await keys()).length === 2)).toBe(true);
  });

  test('are unknown while their registry cannot be read', async () => {
    const { registry, environment, contract, service: earlier } = await storedEarlier();
    await earlier.upload('kiosk', '1', [contract('CONSUMER', '1.2.0')]);
    renameSync(registry.folder, `${registry.folder}-away`);
    const later = await startContracts({ 'datasource.url': earlier.databaseUrl });
    const check = (app) => later.call('GET', ['deployments', 'compatibility', app, '1', environment]);
    expect(await check('billing')).toMatchObject({
      status: 412,
      json: { message: expect.stringContaining('are unknown') },
    });
    expect((await check('kiosk')).json.warnings).toMatchObject([{ code: 'UNKNOWN_COUNTERPART' }]);
    expect((await landscapeOn(later, registry, environment).explain()).reason).toBe('UNKNOWN_CONTRACTS');
  });
});
