import { createHmac, randomUUID } from 'node:crypto';
import { eventually, TestIssuer } from '@waypost/testing';
import {
  COLLECT,
  gateway,
  outcome,
  ownIssuer,
  partnerOf,
  POLL,
  prepareExchange,
  PUBLISH,
  startExchange,
  UPLOAD,
  V3,
} from './exchange.js';

const exchange = await startExchange({ 'log.level': 'debug' });
const partner = partnerOf(exchange);
const bproles = { [partner.bpId]: [UPLOAD, POLL] };
const as = (authorization, more = {}) => ({ ...more, headers: { authorization, ...more.headers } });
const now = () => Math.floor(Date.now() / 1000);

function signedWithSecret() {
  const content = gateway
    .bearer({ bproles }, { alg: 'HS256' })
    .slice('Bearer '.length)
    .replace(/\.[^.]*$/, '');
  return `Bearer ${content}.${createHmac('sha256', 'secret').update(content).digest('base64url')}`;
}

test.each([
  ['no token', () => undefined, 'must hold a bearer token'],
  ['basic credentials', () => 'Basic YTpi', 'must hold a bearer token'],
  ['text that is no token', () => 'Bearer a.b.c', 'not valid'],
  ['an expired token', () => gateway.bearer({ bproles, exp: now() - 31 }), 'expired'],
  ['a token from the future', () => gateway.bearer({ bproles, nbf: now() + 120 }), 'not active'],
  ['a token without expiry', () => gateway.bearer({ bproles, exp: undefined }), 'no exp'],
  ['an unknown issuer', () => gateway.bearer({ bproles, iss: 'https://other.example' }), 'issuer'],
  ["the other issuer's key", () => ownIssuer.bearer({ bproles, iss: gateway.url }), 'key'],
  ['a symmetric algorithm', signedWithSecret, 'algorithm'],
  ['no algorithm', () => gateway.bearer({ bproles }, { alg: 'none' }), 'algorithm'],
])('%s gets 401, a challenge and the reason', async (_, authorization, reason) => {
  const answer = await partner.poll(as(authorization()));
  expect([outcome(answer), answer.headers['www-authenticate']]).toEqual([
    '401 UNAUTHORIZED',
    expect.stringMatching(/^Bearer/),
  ]);
  expect(answer.json.detail).toContain(reason);
});

test('the signature of a remembered token does not vouch for other claims', async () => {
  const genuine = gateway.bearer({ bproles });
  expect((await partner.poll(as(genuine))).status).toBe(200);
  const forged = gateway.bearer({ bproles, sub: 'other' }).replace(/[^.]*$/, genuine.split('.')[2]);
  expect((await partner.poll(as(forged))).status).toBe(401);
});

test('a remembered token is refused as soon as it is 30 seconds past its expiry', async () => {
  const exp = now() - 26;
  const token = as(gateway.bearer({ bproles, exp }));
  expect((await partner.poll(token)).status).toBe(200);
  await eventually('the skew is used up', () => now() >= exp + 30);
  expect((await partner.poll(token)).status).toBe(401);
});

describe.each([
  ['upload', UPLOAD, true, (given) => partner.upload(randomUUID(), '<a/>', given)],
  ['V3 upload', UPLOAD, true, (given) => partner.upload(randomUUID(), '<a/>', { ...given, base: V3 })],
  ['poll', POLL, true, (given) => partner.poll(given)],
  ['V3 poll', POLL, true, (given) => partner.poll({ ...given, base: V3 })],
  ['download', POLL, true, (given) => partner.download(randomUUID(), given)],
  ['V3 download', POLL, true, (given) => partner.download(randomUUID(), { ...given, base: V3 })],
  ['next', POLL, true, (given) => partner.next(randomUUID(), given)],
  ['V3 next', POLL, true, (given) => partner.next(randomUUID(), { ...given, base: V3 })],
  ['publish', PUBLISH, false, (given) => partner.publish(randomUUID(), 'a', given)],
  ['collect', COLLECT, false, (given) => partner.collect(randomUUID(), given)],
  ['feed', COLLECT, false, (given) => partner.feed(given)],
  ['rescan', UPLOAD, false, (given) => partner.rescan(randomUUID(), given)],
])('%s', (_, role, forPartners, call) => {
  const claims = (roles) => (forPartners ? { bproles: { [partner.bpId]: roles } } : { userroles: roles });
  const [right, wrong] = forPartners ? [gateway, ownIssuer] : [ownIssuer, gateway];

  test('needs its own role, in its own claim, from its own issuer', async () => {
    expect([200, 201, 404]).toContain((await call(as(right.bearer(claims([role]))))).status);
    const others = [UPLOAD, POLL, PUBLISH, COLLECT].filter((other) => other !== role);
    const refused = [
      right.bearer(claims([...others, role.toUpperCase(), `x${role}`])),
      right.bearer(claims(`${role} ${others[0]}`)),
      right.bearer(
        forPartners ? { userroles: [role], bproles: { other: [role] } } : { bproles: { [partner.bpId]: [role] } },
      ),
      wrong.bearer({ userroles: [role], bproles: { [partner.bpId]: [role] } }),
    ];
    for (const token of refused) expect(outcome(await call(as(token)))).toBe('403 FORBIDDEN');
    expect((await call(as(undefined))).status).toBe(401);
  });
});

test('checks come in the order 401, missing bp-id, 403, other 400', async () => {
  for (const [put, issuer] of [
    [partner.upload, gateway],
    [partner.publish, ownIssuer],
  ]) {
    const statusWith = async (headers) => (await put('no-uuid', 'a', { headers })).json;
    expect(await statusWith({ authorization: undefined, 'bp-id': undefined })).toMatchObject({ status: 401 });
    expect(await statusWith({ authorization: issuer.bearer({}), 'bp-id': '' })).toMatchObject({
      detail: 'Header bp-id is required.',
    });
    expect(await statusWith({ authorization: issuer.bearer({}) })).toMatchObject({ status: 403 });
    expect(await statusWith({})).toMatchObject({ detail: 'Path parameter messageId must be a UUID.' });
  }
});

test('no token or payload reaches the log, even at debug level', async () => {
  const token = gateway.bearer({ bproles });
  await partner.upload(randomUUID(), 'confidential-payload', as(token, { headers: { 'x-request-id': 'logged' } }));
  await eventually('the request is logged', () => exchange.program.output.includes('"requestId":"logged"'));
  expect(exchange.program.output).not.toMatch(/confidential-payload|eyJ/);
  for (const line of exchange.program.output.trim().split('\n')) expect(JSON.parse(line)).toHaveProperty('level');
});

describe('an issuer with an audience and a key URI', () => {
  let issuer, client, poll;
  beforeAll(async () => {
    issuer = await TestIssuer.start();
    const prefix = 'security.oauth2.resourceserver.b2b-gateway';
    const settings = {
      [`${prefix}.issuer`]: issuer.url,
      [`${prefix}.jwk-set-uri`]: `${issuer.url}/keys`,
      [`${prefix}.audience`]: 'exchange',
    };
    client = partnerOf(await startExchange(settings), partner.bpId);
    poll = async (claims = {}, header = {}) =>
      outcome(await client.poll(as(issuer.bearer({ bproles, aud: 'exchange', jti: randomUUID(), ...claims }, header))));
  });

  test('the audience must be among those of the token', async () => {
    expect([await poll(), await poll({ aud: ['other', 'exchange'] })]).toEqual(['200', '200']);
    expect([await poll({ aud: 'other' }), await poll({ aud: undefined })]).toEqual([
      '401 UNAUTHORIZED',
      '401 UNAUTHORIZED',
    ]);
  });

  test('known keys outlast an outage, a new key is taken without a restart, and a withdrawn one ends its tokens', async () => {
    const remembered = as(issuer.bearer({ bproles, aud: 'exchange' }));
    issuer.down = true;
    expect([await poll(), (await client.poll(remembered)).status]).toEqual(['200', 200]);
    issuer.rotate();
    expect(await poll()).toBe('503 ISSUER_UNAVAILABLE');
    issuer.down = false;
    expect([await poll(), (await client.poll(remembered)).status]).toEqual(['200', 401]);
  });

  test('tokens with unknown keys share their look-ups', async () => {
    const before = issuer.keyRequests;
    const answers = await Promise.all(Array.from({ length: 30 }, () => poll({}, { kid: randomUUID() })));
    expect(new Set(answers)).toEqual(new Set(['401 UNAUTHORIZED']));
    expect(issuer.keyRequests - before).toBeLessThan(10);
  });
});

describe('roles-claim', () => {
  const OWN = 'security.oauth2.resourceserver.authorization-server.roles-claim';
  const GATEWAY = 'security.oauth2.resourceserver.b2b-gateway.roles-claim';
  const ODD_NAME = 'https://example.org/a~1b';
  let feed, poll;
  beforeAll(async () => {
    const settings = { [OWN]: '/realm_access/roles', [GATEWAY]: '/https:~1~1example.org~1a~01b/1' };
    const client = partnerOf(await startExchange(settings), partner.bpId);
    feed = async (claims) => outcome(await client.feed(as(ownIssuer.bearer(claims))));
    poll = async (claims) => outcome(await client.poll(as(gateway.bearer(claims))));
  });

  test('leads to a nested claim', async () => {
    expect(await feed({ realm_access: { roles: [COLLECT] } })).toBe('200');
  });

  test('reads ~1 as a slash, ~0 as a tilde and a number as a place in a list', async () => {
    expect(await poll({ [ODD_NAME]: [{}, bproles] })).toBe('200');
    expect(await poll({ [ODD_NAME]: [bproles, {}] })).toBe('403 FORBIDDEN');
  });

  test('replaces the default claim', async () => {
    expect([await feed({ userroles: [COLLECT] }), await poll({ bproles })]).toEqual(['403 FORBIDDEN', '403 FORBIDDEN']);
  });

  test.each([
    [null],
    ['roles'],
    [[COLLECT]],
    [{ roles: { [COLLECT]: true } }],
    [{ ['__proto__']: { roles: [COLLECT] } }],
  ])('finds no roles where realm_access is %j', async (realm_access) => {
    expect(await feed({ realm_access })).toBe('403 FORBIDDEN');
  });

  test.each([
    [OWN, 'realm_access.roles'],
    [OWN, '#/realm_access/roles'],
    [OWN, ' '],
    [GATEWAY, '/a~2b'],
    [GATEWAY, '/bproles~'],
  ])('%s stops the start if it is "%s", and shows the right form', async (name, value) => {
    const program = (await prepareExchange({ [name]: value, 'datasource.url': exchange.databaseUrl })).launch();
    expect(await program.ended).toBe(1);
    expect(program.output).toMatch(new RegExp(`svc.${name} must .* such as /realm_access/roles`));
  });
});

describe('an issuer like AD FS', () => {
  let issuer, own, feedWith;
  beforeAll(async () => {
    issuer = await TestIssuer.start();
    issuer.oddKeys = [null, 'text', { kty: 'RSA', kid: 7 }, { kty: 'EC', kid: 'cut', x: '' }];
    own = await startExchange({ 'security.oauth2.resourceserver.authorization-server.issuer': issuer.url });
    feedWith = async (...token) => (await partnerOf(own).feed(as(issuer.bearer(...token)))).status;
  });

  test('has its good keys used beside malformed ones, which are logged', async () => {
    expect(await feedWith({ userroles: [COLLECT] })).toBe(200);
    await eventually('they are logged', () => own.program.output.includes('"malformed":4'));
  });

  test('may give a single role as a string, which must be the whole role', async () => {
    expect([await feedWith({ userroles: COLLECT }), await feedWith({ userroles: `${PUBLISH} ${COLLECT}` })]).toEqual([
      200, 403,
    ]);
  });

  test('may name its keys by x5t, and both work during a change', async () => {
    const old = issuer.bearer({ userroles: [COLLECT], jti: 'unseen' }, issuer.thumbprintHeader());
    issuer.rotate({ keepOld: true });
    expect(await feedWith({ userroles: [COLLECT] }, issuer.thumbprintHeader())).toBe(200);
    expect((await partnerOf(own).feed(as(old))).status).toBe(200);
    expect(await feedWith({ userroles: [COLLECT] }, { kid: undefined, x5t: 'unknown' })).toBe(401);
  });
});
