import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import {
  eventually,
  freePort,
  has,
  LocalService,
  newDatabase,
  openBrowser,
  scratchFolder,
  send,
  startOAuthBroker,
  TestKeycloak,
  textsOf,
  WORKSPACE,
  writeFiles,
} from '@waypost/testing';
import { decodeJwt, decodeProtectedHeader } from 'jose';
import {
  COLLECT,
  idsIn,
  metric,
  OPERATE,
  outcome,
  partnerOf,
  POLL,
  PUBLISH,
  startExchange,
  UPLOAD,
  WATCH,
} from './exchange.js';

const REALMS = join(WORKSPACE, 'examples/keycloak');
const [PARTNERS, INTERNAL] = ['waypost-partners', 'waypost-internal'];
const SECRETS = {
  WAYPOST_ACME_SECRET: randomUUID(),
  WAYPOST_APPLICATION_SECRET: randomUUID(),
  WAYPOST_INDEX_WRITER_SECRET: randomUUID(),
};
const SERVER = 'security.oauth2.resourceserver';
const as = (authorization) => ({ headers: { authorization } });
const jwtIn = (authorization) => authorization.slice('Bearer '.length);
const claimsOf = (authorization) => decodeJwt(jwtIn(authorization));
const keyOf = (authorization) => decodeProtectedHeader(jwtIn(authorization)).kid;

(has('Keycloak', 'java', 'mvn') ? describe : describe.skip)('with Keycloak as both issuers', () => {
  let keycloak, exchange, acme;
  const partnerToken = () => keycloak.bearer(PARTNERS, 'acme', SECRETS.WAYPOST_ACME_SECRET);
  const applicationToken = () => keycloak.bearer(INTERNAL, 'application', SECRETS.WAYPOST_APPLICATION_SECRET);
  const ownIssuer = () => ({
    [`${SERVER}.system-name`]: 'depot',
    [`${SERVER}.authorization-server.issuer`]: keycloak.issuer(INTERNAL),
    [`${SERVER}.authorization-server.audience`]: 'waypost',
  });
  const bothIssuers = () => ({
    ...ownIssuer(),
    [`${SERVER}.b2b-gateway.issuer`]: keycloak.issuer(PARTNERS),
    [`${SERVER}.b2b-gateway.audience`]: 'waypost',
  });

  beforeAll(async () => {
    const port = await freePort();
    keycloak = await TestKeycloak.start(REALMS, {
      ...SECRETS,
      WAYPOST_CONSOLE_URL: `http://127.0.0.1:${port}/console`,
    });
    exchange = await startExchange({ ...bothIssuers(), '.console.client-id': 'console' }, { port });
    acme = partnerOf(exchange, 'acme');
  }, 600_000);

  const exampleClient = (realm) => JSON.parse(readFileSync(join(REALMS, `${realm}-realm.json`), 'utf8')).clients[0];
  const mapperOf = (realm, name) => exampleClient(realm).protocolMappers.find((mapper) => mapper.name === name);
  const hardcoded = (name, value) => {
    const mapper = mapperOf(PARTNERS, 'bproles');
    return { ...mapper, name, config: { ...mapper.config, 'claim.name': name, 'claim.value': JSON.stringify(value) } };
  };
  const create = async (path, json) => (await keycloak.admin('POST', path, json)).headers.location.split('/').at(-1);

  /** Adds a client like the realm's example, with other mappers and the realm roles, and gives its token. */
  async function newClient(realm, protocolMappers, roles = []) {
    const [clientId, secret] = [randomUUID(), randomUUID()];
    const id = await create(`${realm}/clients`, { ...exampleClient(realm), clientId, secret, protocolMappers });
    const user = (await keycloak.admin('GET', `${realm}/clients/${id}/service-account-user`)).json;
    const granted = (await keycloak.admin('GET', `${realm}/roles`)).json.filter(({ name }) => roles.includes(name));
    await keycloak.admin('POST', `${realm}/users/${user.id}/role-mappings/realm`, granted);
    return keycloak.bearer(realm, clientId, secret);
  }

  /** Adds a person with a realm role, and gives the token of a sign-in by password. */
  async function signedIn(username, roleName) {
    const [clientId, password] = [randomUUID(), randomUUID()];
    const { protocolMappers } = exampleClient(INTERNAL);
    await create(`${INTERNAL}/clients`, {
      clientId,
      publicClient: true,
      directAccessGrantsEnabled: true,
      protocolMappers,
    });
    const profile = { username, firstName: 'A', lastName: 'Person', email: `${username}@example.org`, enabled: true };
    const user = await create(`${INTERNAL}/users`, {
      ...profile,
      credentials: [{ type: 'password', value: password }],
    });
    const role = (await keycloak.admin('GET', `${INTERNAL}/roles`)).json.filter(({ name }) => name === roleName);
    await keycloak.admin('POST', `${INTERNAL}/users/${user}/role-mappings/realm`, role);
    const body = new URLSearchParams({ grant_type: 'password', client_id: clientId, username, password });
    return `Bearer ${(await (await fetch(keycloak.tokenUrl(INTERNAL), { method: 'POST', body })).json()).access_token}`;
  }

  describe('and a Kafka that takes its tokens', () => {
    const [clientId, secret, lifeSeconds] = ['events', `${randomUUID()}+/% é`, 15];
    let broker;
    beforeAll(async () => {
      const attributes = { 'access.token.lifespan': String(lifeSeconds) };
      await create(`${INTERNAL}/clients`, { ...exampleClient(INTERNAL), clientId, secret, attributes });
      const issuer = keycloak.issuer(INTERNAL);
      broker = await startOAuthBroker(issuer, `${issuer}/protocol/openid-connect/certs`, 'waypost');
    }, 300_000);
    const access = (topic, password = secret) => ({
      'kafka.bootstrap-servers': [broker.address],
      'kafka.tls': { enabled: true, caFile: broker.caFile },
      'kafka.sasl': { mechanism: 'OAUTHBEARER', tokenUrl: keycloak.tokenUrl(INTERNAL), username: clientId, password },
      'messageexchange.kafka.topic.message-received': topic,
    });

    test('events reach the host, also after the first tokens have expired', async () => {
      const settings = access(randomUUID());
      const partner = partnerOf(await startExchange(settings));
      const databaseUrl = await newDatabase();
      const host = await LocalService.start('search-item-host', {
        ...settings,
        ...ownIssuer(),
        'datasource.url': databaseUrl,
      });
      const isKnown = async (id) => {
        const reader = await keycloak.bearer(INTERNAL, 'index-writer', SECRETS.WAYPOST_INDEX_WRITER_SECRET);
        const query = { index_type: 'B2BMessage', origin_id: id };
        return (await send(`${host.url}/index-api/searchitems`, { query, ...as(reader) })).status === 200;
      };
      const [first, second] = [randomUUID(), randomUUID()];
      await partner.upload(first, 'a');
      await eventually('the host has the first', () => isKnown(first), 60);
      const { exp } = claimsOf(await keycloak.bearer(INTERNAL, clientId, secret));
      await eventually('those tokens have expired', () => Date.now() / 1000 > exp + 1, 60);
      await partner.upload(second, 'a');
      await eventually('the host has the second', () => isKnown(second), 60);
      expect(await broker.client.events(settings['messageexchange.kafka.topic.message-received'])).toHaveLength(2);
      await host.program.stop();
    });

    test('a wrong secret is named in the log, and the event waits', async () => {
      const topic = randomUUID();
      const refused = await startExchange(access(topic, 'wrong'));
      await partnerOf(refused).upload(randomUUID(), 'a');
      await eventually('the cause is logged', () => refused.program.output.includes('The issuer answered 401'));
      expect(await metric(refused, 'exchange_received_event_backlog')).toBe(1);
      await refused.program.stop();
    });
  });

  test("a partner's client credentials give a token for its mailbox", async () => {
    const token = await partnerToken();
    expect(claimsOf(token).bproles).toEqual({ acme: [UPLOAD, POLL] });
    expect(outcome(await acme.poll(as(token)))).toBe('200');
  });

  test("an application's client credentials give a token for the internal API", async () => {
    const token = await applicationToken();
    expect(claimsOf(token).userroles).toEqual(expect.arrayContaining([COLLECT, PUBLISH]));
    expect(outcome(await acme.feed(as(token)))).toBe('200');
  });

  test('an operator signs in to the console, keeps the session by its refresh token, and loses it when Keycloak ends it', async () => {
    const credentials = [{ type: 'password', value: randomUUID() }];
    const profile = { username: 'operator', firstName: 'An', lastName: 'Operator', email: 'operator@example.org' };
    const user = `${INTERNAL}/users/${await create(`${INTERNAL}/users`, { ...profile, enabled: true, credentials })}`;
    const role = (await keycloak.admin('GET', `${INTERNAL}/roles`)).json.filter(({ name }) => name === WATCH);
    await keycloak.admin('POST', `${user}/role-mappings/realm`, role);
    const page = await (await openBrowser()).newPage();
    async function signIn(button) {
      await page.getByRole('button', { name: button }).click();
      await page.locator('#username').fill('operator');
      await page.locator('#password').fill(credentials[0].value);
      await page.keyboard.press('Enter');
      await page.getByText('Nobody has changed').waitFor();
    }
    async function reloadWithExpiredToken() {
      await page.evaluate(`for (const key of Object.keys(sessionStorage).filter((key) => key.startsWith('oidc.user')))
        sessionStorage[key] = JSON.stringify({ ...JSON.parse(sessionStorage[key]), expires_at: 1 })`);
      await page.reload();
      return (await textsOf(page.locator('.notice p, p.notice')))[0];
    }
    await page.goto(`${exchange.url}/console/audit`);
    await signIn('Sign in');
    expect(await reloadWithExpiredToken()).toMatch(/^Nobody has changed/);
    await keycloak.admin('POST', `${user}/logout`);
    expect(await reloadWithExpiredToken()).toBe('Your session has ended.');
    await signIn('Sign in again');
    await page.getByRole('button', { name: 'Sign out' }).click();
    await page.getByRole('button', { name: 'Sign in', exact: true }).waitFor();
    expect((await keycloak.admin('GET', `${user}/sessions`)).json).toEqual([]);
  });

  test("two teams keep apart by their client ids, and the audit list has the operator's name", async () => {
    const mappers = exampleClient(INTERNAL).protocolMappers;
    const [sales, tax] = [await applicationToken(), await newClient(INTERNAL, mappers, [COLLECT, PUBLISH])];
    const teams = [
      { name: 'sales', clients: ['application'], 'message-types': ['order'] },
      { name: 'tax', clients: [claimsOf(tax).azp], 'message-types': ['vat'] },
    ];
    const [shared, id] = [partnerOf(await startExchange({ ...bothIssuers(), '.teams': teams }), 'acme'), randomUUID()];
    await shared.upload(id, '<a/>', as(await partnerToken()));
    const answers = [
      await shared.collect(id, as(tax)),
      await shared.publish(id, '<a/>', as(tax)),
      await shared.collect(id, as(sales)),
    ];
    expect(answers.map(outcome)).toEqual(['404 MESSAGE_NOT_FOUND', '403 TYPE_NOT_GRANTED', '200']);

    const operator = await signedIn('support', OPERATE);
    await shared.operate('DELETE', `/inbound/${id}`, as(operator));
    expect((await shared.operate('GET', '/audit', as(operator))).json.entries).toMatchObject([
      { action: 'ERASED', subject: claimsOf(operator).sub, name: 'support' },
    ]);
  });

  test('an application cannot use a realm role that it was not given', async () => {
    expect(outcome(await acme.rescan(randomUUID(), as(await applicationToken())))).toBe('403 FORBIDDEN');
  });

  test('a message goes from a partner to an application', async () => {
    const [id, application] = [randomUUID(), as(await applicationToken())];
    expect(outcome(await acme.upload(id, '<order/>', as(await partnerToken())))).toBe('201');
    await eventually('it is in the feed', async () => idsIn(await acme.feed(application)).includes(id));
    expect((await acme.collect(id, application)).text).toBe('<order/>');
  });

  test('a message goes from an application to a partner', async () => {
    const [id, partner] = [randomUUID(), as(await partnerToken())];
    expect(outcome(await acme.publish(id, '<receipt/>', as(await applicationToken())))).toBe('201');
    await eventually('it is listed', async () => idsIn(await acme.poll(partner)).includes(id));
    expect((await acme.download(id, partner)).text).toBe('<receipt/>');
  });

  test.each([
    [PARTNERS, 'bproles', 'poll'],
    [INTERNAL, 'userroles', 'feed'],
  ])('a client of %s without the audience mapper is refused', async (realm, claim, call) => {
    const answer = await acme[call](as(await newClient(realm, [mapperOf(realm, claim)], [COLLECT])));
    expect([outcome(answer), answer.json.detail]).toEqual(['401 UNAUTHORIZED', expect.stringContaining('audience')]);
  });

  test('a partner that is added later has its own mailbox, which another partner cannot read', async () => {
    const mappers = JSON.parse(JSON.stringify(exampleClient(PARTNERS).protocolMappers).replaceAll('acme', 'globex'));
    const [globex, id] = [partnerOf(exchange, 'globex'), randomUUID()];
    const [owner, other] = [as(await newClient(PARTNERS, mappers)), as(await partnerToken())];
    await globex.publish(id, '<offer/>', as(await applicationToken()));
    expect((await globex.download(id, owner)).text).toBe('<offer/>');
    const answers = [await globex.poll(other), await globex.download(id, other), await acme.download(id, other)];
    expect(answers.map(({ status }) => status)).toEqual([403, 403, 404]);
  });

  test("a token of the partners' realm has no effect on the internal API, even with userroles", async () => {
    const token = await newClient(PARTNERS, [mapperOf(PARTNERS, 'audience'), hardcoded('userroles', [COLLECT])]);
    expect(claimsOf(token).userroles).toEqual([COLLECT]);
    expect(outcome(await acme.feed(as(token)))).toBe('403 FORBIDDEN');
  });

  test('a token of the internal realm has no effect on the partner API, even with bproles', async () => {
    const token = await newClient(INTERNAL, exampleClient(PARTNERS).protocolMappers);
    expect(claimsOf(token).bproles).toEqual({ acme: [UPLOAD, POLL] });
    expect(outcome(await acme.poll(as(token)))).toBe('403 FORBIDDEN');
  });

  test("roles-claim reads Keycloak's own realm roles, with no mapper for them", async () => {
    const token = await newClient(INTERNAL, [mapperOf(INTERNAL, 'audience')], [COLLECT]);
    const native = await startExchange({
      ...bothIssuers(),
      [`${SERVER}.authorization-server.roles-claim`]: '/realm_access/roles',
    });
    expect(outcome(await partnerOf(native).feed(as(token)))).toBe('200');
    expect(outcome(await acme.feed(as(token)))).toBe('403 FORBIDDEN');
  });

  describe('the search item host', () => {
    let host;
    const find = (token) =>
      send(`${host.url}/index-api/searchitems`, { ...as(token), query: { index_type: 'Order', origin_id: '1' } });
    beforeAll(async () => {
      host = await LocalService.start('search-item-host', {
        ...ownIssuer(),
        'datasource.url': await newDatabase(),
        'searchitem.index-types': [
          { originType: 'Order', majorVersion: 1, minorVersion: 0, fields: { title: 'title' } },
        ],
      });
    });

    test('takes an object from the application, and gives it to the index writer', async () => {
      const body = JSON.stringify({ version: '1', object: { title: 'Bolts' } });
      await send(`${host.url}/api/objects/Order/1`, { method: 'PUT', body, ...as(await applicationToken()) });
      const answer = await find(await keycloak.bearer(INTERNAL, 'index-writer', SECRETS.WAYPOST_INDEX_WRITER_SECRET));
      expect([answer.status, answer.json.data]).toEqual([200, { title: 'Bolts' }]);
    });

    test("refuses a token of the partners' realm", async () => {
      expect(outcome(await find(await partnerToken()))).toBe('401 UNAUTHORIZED');
    });
  });

  describe('the waypost command', () => {
    function sendWith(secret, id) {
      const folder = scratchFolder();
      writeFiles(folder, { 'invoice.xml': '<invoice/>' });
      const env = {
        WAYPOST_EXCHANGE_URL: exchange.url,
        WAYPOST_TOKEN_URL: keycloak.tokenUrl(PARTNERS),
        WAYPOST_CLIENT_ID: 'acme',
        WAYPOST_CLIENT_SECRET: secret,
      };
      const args = ['send', 'invoice.xml', '--bp-id', 'acme', '--type', 'invoice', '--id', id];
      return promisify(execFile)(process.execPath, [join(WORKSPACE, 'dist/tools/cli/main.js'), ...args], {
        env,
        cwd: folder,
      });
    }

    test('gets its own token', async () => {
      const id = randomUUID();
      await sendWith(SECRETS.WAYPOST_ACME_SECRET, id);
      expect((await acme.collect(id, as(await applicationToken()))).text).toBe('<invoice/>');
    });

    test('exits with 4 when Keycloak refuses its secret', async () => {
      await expect(sendWith('wrong', randomUUID())).rejects.toMatchObject({
        code: 4,
        stderr: expect.stringContaining('gave no token'),
      });
    });
  });

  describe('in a key rotation', () => {
    const KEYS = `${PARTNERS}/components`;
    let priority = 100;

    /** Adds a key that outranks all before it, and gives the path of its provider. */
    async function addKey() {
      const provider = {
        name: randomUUID(),
        providerId: 'rsa-generated',
        providerType: 'org.keycloak.keys.KeyProvider',
      };
      return `${KEYS}/${await create(KEYS, { ...provider, config: { priority: [String(++priority)] } })}`;
    }

    /** Of the two tokens of the old key, the exchange has seen only `used`. */
    async function rotate() {
      const oldKey = await addKey();
      const [used, unused] = [await partnerToken(), await partnerToken()];
      expect(outcome(await acme.poll(as(used)))).toBe('200');
      await addKey();
      const provider = (await keycloak.admin('GET', oldKey)).json;
      await keycloak.admin('PUT', oldKey, { ...provider, config: { ...provider.config, active: ['false'] } });
      return { oldKey, used, unused, fresh: await partnerToken() };
    }

    test('the new key works with no restart', async () => {
      const { used, fresh } = await rotate();
      expect(keyOf(fresh)).not.toBe(keyOf(used));
      expect(outcome(await acme.poll(as(fresh)))).toBe('200');
    });

    test('an old token works while its key is passive', async () => {
      const { used, unused, fresh } = await rotate();
      const { keys } = (await keycloak.admin('GET', `${PARTNERS}/keys`)).json;
      expect(keys.find(({ kid }) => kid === keyOf(used)).status).toBe('PASSIVE');
      // The fresh token goes first, since its unknown key makes the exchange fetch the keys again.
      for (const token of [fresh, used, unused]) expect(outcome(await acme.poll(as(token)))).toBe('200');
    });

    test('an old token is refused once its key is removed', async () => {
      const { oldKey, used, fresh } = await rotate();
      // With the new key known, only the regular fetch can notice the removal.
      expect(outcome(await acme.poll(as(fresh)))).toBe('200');
      await keycloak.admin('DELETE', oldKey);
      const refused = () => acme.poll(as(used)).then((answer) => answer.status !== 200 && answer);
      const answer = await eventually('the old token is refused', refused, 180);
      expect([outcome(answer), answer.json.detail]).toEqual(['401 UNAUTHORIZED', expect.stringContaining('its key')]);
      expect(outcome(await acme.poll(as(fresh)))).toBe('200');
    });
  });

  test('the realms cannot be imported without their secrets', async () => {
    await expect(TestKeycloak.start(REALMS, {})).rejects.toThrow(/Set WAYPOST_\w+ before the import/);
  });
});
