import { landscapeOn, outcome, startContracts, TYPE } from './contract-service.js';

const service = await startContracts();
const { contract, deploy, environment, registry } = landscapeOn(service);
registry.git('branch', 'feature');
await deploy('shop', [contract('PRODUCER', '1.9.0'), contract('CONSUMER', '4.0.0', { topic: 'returns' })], '1');
await deploy('billing', [contract('CONSUMER', '1.0.0', { branch: 'feature' })], '1');
await service.upload('billing', '2', [contract('CONSUMER', '2.0.0')]);

const list = async (query) => (await service.call('GET', ['contracts'], { query })).json;

test.each([
  [{ appName: 'billing' }, ['billing 1 orders', 'billing 2 orders']],
  [{ env: environment, role: 'consumer' }, ['billing 1 orders', 'shop 1 returns']],
  [{ messageType: 'order-event', topic: 'returns' }, ['shop 1 returns']],
  [{ messageType: 'OtherEvent' }, []],
])('the list with %j has %j', async (query, expected) => {
  expect((await list(query)).map(({ appName, appVersion, topic }) => `${appName} ${appVersion} ${topic}`)).toEqual(
    expected,
  );
});

test('a list that takes several pages has each contract once, also after pages without a match', async () => {
  const versions = Array.from({ length: 320 }, (_, index) => String(1000 + index));
  const isListed = (version) => version < '1050' || version > '1270';
  for (const version of versions) {
    await service.upload('many', version, isListed(version) ? [contract('CONSUMER', '1.0.0', { topic: 'many' })] : []);
  }
  expect((await list({ topic: 'many' })).map(({ appVersion }) => appVersion)).toEqual(versions.filter(isListed));
});

test('the version status compares with the highest version, and says where there is none', async () => {
  registry.git('branch', '-D', 'feature');
  const { json } = await service.call('GET', ['contracts', 'version-status'], { query: { env: environment } });
  expect(json).toMatchObject([
    {
      appName: 'billing',
      usedVersion: '1.0.0',
      upToDate: false,
      problem: expect.stringContaining('no branch feature'),
    },
    { appName: 'shop', messageType: TYPE, usedVersion: '1.9.0', latestVersion: '4.0.0', upToDate: false },
    { appName: 'shop', topic: 'returns', role: 'CONSUMER', usedVersion: '4.0.0', upToDate: true },
  ]);
});

test.each(['“orders”', 'my orders', 'bestellübersicht', '..', 'a'.repeat(250)])(
  'the topic %s is refused',
  async (topic) => {
    const answer = await service.upload('shop', '9', [contract('PRODUCER', '1.0.0', { topic })]);
    expect([outcome(answer), answer.json.detail]).toEqual([
      '400 INVALID_REQUEST',
      expect.stringContaining('no Kafka topic'),
    ]);
  },
);
