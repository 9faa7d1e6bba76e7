import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { eventFiles, LocalService, newDatabase, scratchFolder, send, TestRegistry } from '@waypost/testing';

export const TYPE = 'OrderEvent';
export const FOLDER = 'descriptor/shop/event/orderevent';
export const COORDINATE = 'org.example.messagetype.shop:order-event';
export const FIELDS = {
  '1.0.0': 'string id; int count;',
  '1.10.0': 'string id; int count; string? note = null; boolean gift = false;',
  '1.9.0': 'string id; int count; string? note = null;',
  '2.0.0': 'string id; long count;',
  '3.0.0': 'string id; int count; string currency;',
  '4.0.0': 'int id; int count;',
};
export const BOTH_WAYS = ['1.9.0', '1.10.0'];

export const registries = scratchFolder();
export const newRegistry = (files = eventFiles(TYPE, FIELDS)) =>
  new TestRegistry(join(registries, randomUUID()), files);
export const basic = (name, password = `${name}-password`) =>
  `Basic ${Buffer.from(`${name}:${password}`).toString('base64')}`;
export const outcome = (answer) => [answer.status, answer.json?.code].filter(Boolean).join(' ');

/** Settings have dotted names, and those that start with a dot are under `messagecontract`. */
export async function startContracts(settings = {}) {
  const user = (username) => [{ username, password: `${username}-password` }];
  const all = {
    'datasource.url': await newDatabase(),
    '.users.read-users': user('reader'),
    '.users.upload-contract-users': user('uploader'),
    '.users.write-users': user('writer'),
    '.registry.allowed-urls': [`file://${registries}`],
    ...settings,
  };
  const named = Object.entries(all).map(([name, value]) => [name.replace(/^\./, 'messagecontract.'), value]);
  const service = await LocalService.start('contract-service', Object.fromEntries(named));
  const call = (method, segments, { json, ...given } = {}) =>
    send(`${service.url}/api/${segments.map(encodeURIComponent).join('/')}`, {
      method,
      body: json && JSON.stringify(json),
      ...given,
      headers: { authorization: basic('writer'), ...given.headers },
    });
  return Object.assign(service, {
    call,
    databaseUrl: all['datasource.url'],
    upload: (app, version, contracts, query = {}) =>
      call('PUT', ['contracts', app, version], { json: { contracts }, query }),
  });
}

/** An environment of its own, on a registry of its own unless one is given. */
export function landscapeOn(service, registry = newRegistry(), environment = randomUUID().toUpperCase()) {
  const contract = (role, messageTypeVersion = '1.0.0', more = {}) => {
    return {
      role,
      messageType: TYPE,
      messageTypeVersion,
      topic: 'orders',
      registryUrl: registry.url,
      branch: 'main',
      ...more,
    };
  };
  const ask = (query = {}, path = [], coordinate = COORDINATE) =>
    service.call('GET', ['depupdate', 'message-types', coordinate, ...path], {
      query: { currentValue: '1.0.0', environment, ...query },
    });
  /** Without contracts, the version has no upload. */
  async function deploy(app, contracts?, version = randomUUID()) {
    const uploaded = contracts && (await service.upload(app, version, contracts));
    if (uploaded && uploaded.status !== 201) throw new Error(uploaded.text);
    await service.call('PUT', ['deployments', app, version, environment]);
    return version;
  }
  return {
    service,
    registry,
    environment,
    contract,
    deploy,
    ask,
    explain: async (query = {}, coordinate = COORDINATE) => (await ask(query, ['explanation'], coordinate)).json,
    releases: async (query = {}) => (await ask(query)).json.releases.map(({ version }) => version),
    async withPair() {
      await deploy('shop', [contract('PRODUCER')]);
      await deploy('billing', [contract('CONSUMER')]);
      return this;
    },
  };
}
