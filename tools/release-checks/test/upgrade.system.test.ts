import { execFile } from 'node:child_process';
import { hash, randomBytes, randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { setTimeout as sleep } from 'node:timers/promises';
import { join } from 'node:path';
import {
  buildRelease,
  eventFiles,
  eventually,
  LocalService,
  newDatabase,
  RELEASES,
  scratchFolder,
  send,
  sql,
  TestIssuer,
  TestRegistry,
} from '@waypost/testing';

const [gateway, own] = [await TestIssuer.start(), await TestIssuer.start()];
const ROLES = ['b2bmessagein', 'b2bmessageout', 'searchitem'].flatMap((name) => [
  `s_@${name}_#read`,
  `s_@${name}_#write`,
]);
const [partner, application] = [gateway.bearer({ bproles: { acme: ROLES } }), own.bearer({ userroles: ROLES })];
const security = {
  'security.oauth2.resourceserver': {
    systemName: 's',
    authorizationServer: { issuer: own.url },
    b2bGateway: { issuer: gateway.url },
  },
};

const contractSettings = (registry) => ({
  'messagecontract.users.write-users': [{ username: 'u', password: 'p' }],
  'messagecontract.registry.allowed-urls': [registry.url],
});
const callContracts = ({ url }, method, path, body?) =>
  send(`${url}/api/${path}`, {
    method,
    headers: { authorization: `Basic ${btoa('u:p')}` },
    body: JSON.stringify(body),
  });

describe.each(RELEASES)('an upgrade from %s', (commit) => {
  /** For what only that release does. */
  const onlyFor = (release) => (release === commit ? test : () => undefined);
  let workspace;
  beforeAll(async () => (workspace = await buildRelease(commit)), 600_000);

  /**
   * The release writes alone, and goes on writing while this build migrates. Then both write, and each must read all
   * of it, also after the release has been started again.
   */
  async function upgrade(app, given, write, check) {
    const settings = { ...given, 'datasource.url': await newDatabase(), 'data-dir': join(scratchFolder(), 'data') };
    const old = await LocalService.start(app, settings, { workspace });
    const written = [];
    const writeTo = async (replica) => written.push(await write(replica, written.length));
    for (let count = 0; count < 5; count++) await writeTo(old);
    let current;
    const starting = LocalService.start(app, settings).then((started) => (current = started));
    await Promise.all([
      starting,
      (async () => {
        for (; !current; await sleep(20)) await writeTo(old);
      })(),
    ]);
    for (const replica of [current, old, current, old]) await writeTo(replica);
    await check([current, old], written);
    await old.program.stop();
    await check([await old.start(), current], written);
  }

  test('keeps every message, and cursors work on old and new replicas in turn', async () => {
    const [PARTNER, INTERNAL] = ['partner/v4', 'internal/v3'];
    const call = ({ url }, api, path, { query, ...rest } = {}) => {
      const described = { 'bp-id': 'acme', 'message-type': 't', 'content-type': 'application/xml', accept: '*/*' };
      const headers = { authorization: api === PARTNER ? partner : application, ...described };
      return send(`${url}/api/${api}/messages${path}`, { headers, query, ...rest });
    };
    async function write(replica, n) {
      const [id, body] = [randomUUID(), randomBytes(n % 3 ? 10 : 100_000)];
      for (const api of [PARTNER, INTERNAL]) {
        expect((await call(replica, api, `/${id}`, { method: 'PUT', body, query: { topicName: 't' } })).status).toBe(
          201,
        );
      }
      return { id, body };
    }
    async function check(replicas, written) {
      for (const api of [PARTNER, INTERNAL]) {
        let query = { size: 1 };
        for (const [n, { id, body }] of written.entries()) {
          const [listed] = (await call(replicas[n % 2], api, '', { query })).json.messages;
          const { bytes } = await call(replicas[n % 2], api, `/${id}`);
          expect([listed.messageId, bytes.equals(body)]).toEqual([id, true]);
          query = { size: 1, lastMessageId: id, after: listed.position };
        }
      }
    }
    await upgrade('message-exchange', security, write, check);
  });

  onlyFor('a36a516')(
    "the release's messages are UNKNOWN until they are downloaded, cause no notices, and cannot be withdrawn",
    async () => {
      const settings = { ...security, 'datasource.url': await newDatabase(), 'messageexchange.sweep-interval': '1s' };
      const old = await LocalService.start('message-exchange', settings, { workspace });
      const call = ({ url }, method, path, authorization = application) => {
        const headers = {
          authorization,
          'bp-id': 'acme',
          'message-type': 't',
          'content-type': 'application/xml',
          accept: '*/*',
        };
        return send(`${url}/api/${path}`, { method, headers });
      };
      const [expired, late, tracked] = [randomUUID(), randomUUID(), randomUUID()];
      const publish = (replica, id) => call(replica, 'PUT', `internal/v3/messages/${id}?topicName=t`);
      await publish(old, expired);
      const current = await LocalService.start('message-exchange', settings);
      await Promise.all([publish(old, late), publish(current, tracked)]);
      const ago = `now() - interval '5 days'`;
      await sql(
        settings['datasource.url'],
        `UPDATE outbound_message SET sent_at = ${ago}, expires_at = CASE WHEN message_id = $1 THEN expires_at ELSE ${ago} END`,
        [late],
      );
      const status = async (id) => (await call(current, 'GET', `internal/v3/outbound/acme/${id}`)).json.status;
      await eventually('a sweep has passed', async () => (await status(tracked)) === 'EXPIRED');
      const { changes } = (await call(current, 'GET', 'internal/v3/status-changes?direction=outbound')).json;
      expect([
        await status(expired),
        await status(late),
        changes.filter(({ messageId }) => messageId !== tracked),
      ]).toEqual(['UNKNOWN', 'UNKNOWN', []]);
      expect((await call(current, 'POST', `internal/v3/outbound/acme/${late}/withdrawal`)).json.code).toBe(
        'ALREADY_DELIVERED',
      );
      await call(current, 'GET', `partner/v4/messages/${late}`, partner);
      await eventually('it is recorded', async () => (await status(late)) === 'DOWNLOADED');
    },
  );

  onlyFor('930614f')(
    'keeps statuses and their searches, and neither build withdraws what the other has begun to send',
    async () => {
      const settings = { ...security, 'datasource.url': await newDatabase() };
      const old = await LocalService.start('message-exchange', settings, { workspace });
      const headers = { 'bp-id': 'acme', 'message-type': 't', accept: '*/*' };
      const internal = ({ url }, method, path) =>
        send(`${url}/api/internal/v3/${path}`, {
          method,
          headers: { ...headers, 'content-type': 'application/xml', authorization: application },
        });
      const asPartner = ({ url }, method, path, body?) =>
        send(`${url}/api/partner/v4/messages/${path}`, {
          method,
          body,
          headers: { ...headers, authorization: partner },
        });
      async function published(replica) {
        const id = randomUUID();
        await internal(replica, 'PUT', `messages/${id}?topicName=t`);
        return id;
      }
      const [waiting, rejected] = [await published(old), await published(old)];
      await asPartner(old, 'PUT', `${rejected}/receipt`, '{"outcome":"REJECTED","reason":"secret"}');
      // What an erasure that raced the receipt has left behind.
      await sql(
        settings['datasource.url'],
        `UPDATE outbound_message SET erased_at = now(), reason = NULL WHERE status = 'REJECTED';
      INSERT INTO audit_entry (action, subject, direction, bp_id, message_id) VALUES ('ERASED', 'o', 'outbound', 'acme', '${rejected}')`,
      );
      const current = await LocalService.start('message-exchange', settings);

      const expected = { WAITING: [waiting], REJECTED: [rejected], DOWNLOADED: [], WITHDRAWN: [] };
      for (const [first, second] of [
        [old, current],
        [current, old],
      ]) {
        const [sent, withdrawn] = [await published(second), await published(second)];
        const withdraw = (replica, id) => internal(replica, 'POST', `outbound/acme/${id}/withdrawal`);
        const answers = [
          await asPartner(first, 'GET', sent),
          await withdraw(second, sent),
          await withdraw(first, withdrawn),
          await asPartner(second, 'GET', withdrawn),
        ];
        expect(answers.map(({ status }) => status)).toEqual([200, 409, 200, 404]);
        await eventually(
          'it is recorded',
          async () => (await internal(second, 'GET', `outbound/acme/${sent}`)).json.status === 'DOWNLOADED',
        );
        expected.DOWNLOADED.unshift(sent);
        expected.WITHDRAWN.unshift(withdrawn);
      }
      for (const replica of [old, current]) {
        for (const [status, ids] of Object.entries(expected))
          expect(
            (await internal(replica, 'GET', `outbound?status=${status}`)).json.messages.map(
              ({ messageId }) => messageId,
            ),
          ).toEqual(ids);
        expect((await internal(replica, 'GET', 'status-changes?direction=outbound')).text).not.toContain('secret');
      }
    },
  );

  onlyFor('930614f')("leaves the release's command able to follow and withdraw messages", async () => {
    const { url } = await LocalService.start('message-exchange', {
      ...security,
      'datasource.url': await newDatabase(),
    });
    const [id, withdrawn, file] = [randomUUID(), randomUUID(), join(scratchFolder(), 'a.xml')];
    writeFileSync(file, '<a/>');
    const waypost = async (bearer, ...args) => {
      const env = { WAYPOST_EXCHANGE_URL: url, WAYPOST_TOKEN: bearer.slice('Bearer '.length) };
      return (
        await promisify(execFile)(process.execPath, [join(workspace, 'dist/tools/cli/main.js'), ...args], { env })
      ).stdout;
    };
    const described = ['--bp-id', 'acme', '--type', 't'];
    await waypost(partner, 'send', file, '--id', id, ...described);
    const body = JSON.stringify({ outcome: 'ACKNOWLEDGED', sha256: hash('sha256', '<a/>') });
    await send(`${url}/api/internal/v3/messages/${id}/receipt`, {
      method: 'PUT',
      headers: { authorization: application },
      body,
    });
    await waypost(application, 'publish', file, '--id', withdrawn, '--topic', 't', ...described);
    expect([
      await waypost(partner, 'send', file, '--id', id, '--wait', '--json', ...described),
      await waypost(partner, 'status', id, '--bp-id', 'acme'),
      await waypost(application, 'find'),
      await waypost(application, 'withdraw', withdrawn, '--bp-id', 'acme'),
    ]).toEqual([...Array(3).fill(expect.stringContaining('ACKNOWLEDGED')), expect.stringContaining('is withdrawn')]);
  });

  test('keeps contracts and deployments, and both give the same verdict', async () => {
    const registry = new TestRegistry(
      scratchFolder(),
      eventFiles('PaidEvent', { '1.0.0': 'int a;', '2.0.0': 'string a;' }),
    );
    const [settings, call] = [contractSettings(registry), callContracts];
    async function write(replica, n) {
      const [role, messageTypeVersion] = n === 0 ? ['PRODUCER', '1.0.0'] : ['CONSUMER', `${1 + (n % 2)}.0.0`];
      const contracts = [
        { messageType: 'PaidEvent', messageTypeVersion, topic: 'paid', role, registryUrl: registry.url },
      ];
      expect((await call(replica, 'PUT', `contracts/app${n}/1`, { contracts })).status).toBe(201);
      if (n === 0) await call(replica, 'PUT', 'deployments/app0/1/PROD');
      return n;
    }
    async function check(replicas, written) {
      for (const replica of replicas) {
        expect((await call(replica, 'GET', 'contracts')).json).toHaveLength(written.length);
        for (const n of [1, 2, ...written.slice(-4)]) {
          expect((await call(replica, 'GET', `deployments/compatibility/app${n}/1/PROD`)).status).toBe(
            n % 2 ? 412 : 200,
          );
        }
      }
    }
    await upgrade('contract-service', settings, write, check);
  });

  onlyFor('a36a516')('gives contracts their keys, their history and their backlog, with no new upload', async () => {
    const folder = 'descriptor/shop/event/paidevent';
    const versions = ['string', 'int'].map((type, at) => ({
      version: `1.${at}.0`,
      valueSchema: '1.avdl',
      keySchema: `${type}.avdl`,
    }));
    const registry = new TestRegistry(scratchFolder(), {
      ...eventFiles('PaidEvent', { 1: 'int a;' }),
      [`${folder}/PaidEvent.json`]: JSON.stringify({ eventName: 'PaidEvent', versions }),
      [`${folder}/string.avdl`]: 'protocol P { record Key { string id; } }',
      [`${folder}/int.avdl`]: 'protocol P { record Key { int id; } }',
    });
    const settings = { ...contractSettings(registry), 'datasource.url': await newDatabase() };
    const old = await LocalService.start('contract-service', settings, { workspace });
    const upload = (path, role, messageTypeVersion) => {
      const contracts = [
        { messageType: 'PaidEvent', messageTypeVersion, topic: 'paid', role, registryUrl: registry.url },
      ];
      return callContracts(old, 'PUT', `contracts/${path}`, { contracts });
    };
    await upload('bank/1', 'PRODUCER', '1.0.0');
    await upload('bank/2', 'PRODUCER', '1.1.0');
    for (const path of ['1/A', '1/B', '2/B', '1/C']) await callContracts(old, 'PUT', `deployments/bank/${path}`);
    const current = await LocalService.start('contract-service', settings);
    await upload('shop/1', 'CONSUMER', '1.1.0');
    await callContracts(old, 'DELETE', 'deployments/bank/C');

    const check = async (environment) =>
      (await callContracts(current, 'GET', `deployments/compatibility/shop/1/${environment}`)).json;
    expect((await check('A')).incompatibilities).toMatchObject([{ schemaIncompatibilities: [{ part: 'key' }] }]);
    for (const environment of ['B', 'C'])
      expect(await check(environment)).toMatchObject({ compatible: true, warnings: [{ code: 'BACKLOG_UNREADABLE' }] });
    const { entries } = (await callContracts(current, 'GET', 'history?appName=bank')).json;
    expect(entries.slice(-3).map(({ action }) => action)).toEqual(['DEPLOYED', 'UPLOADED', 'UPLOADED']);
  });

  test('keeps every object, and lists each among the changes, whoever wrote it and when', async () => {
    const indexTypes = [{ originType: 'Order', majorVersion: 1, minorVersion: 0, fields: { number: 'n' } }];
    const headers = { authorization: application };
    async function write({ url }, n) {
      const body = JSON.stringify({ version: '1', object: { n } });
      expect((await send(`${url}/api/objects/Order/${n}`, { method: 'PUT', headers, body })).status).toBe(201);
      return n;
    }
    async function check(replicas, written) {
      for (const n of written) {
        const query = { index_type: 'Order', origin_id: n };
        expect((await send(`${replicas[n % 2].url}/index-api/searchitems`, { headers, query })).json.data).toEqual({
          number: n,
        });
      }
      const answers = await Promise.all(replicas.map(({ url }) => send(`${url}/api/changes?size=10000`, { headers })));
      const { changes } = answers.find(({ status }) => status === 200).json;
      expect(changes.map(({ id }) => Number(id)).sort()).toEqual(written.toSorted());
    }
    await upgrade('search-item-host', { ...security, 'searchitem.index-types': indexTypes }, write, check);
  });
});
