import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { atStop, freePort, scratchFolder, writeFiles } from '@waypost/testing';
import Provider from 'oidc-provider';
import { z } from 'zod';
import { Client } from './client.js';
import { ClientCredentials } from './credentials.js';
import { Transport } from './transport.js';

async function serve(listener, port) {
  const server = createServer(listener);
  await once(server.listen(port ?? 0, '127.0.0.1'), 'listening');
  atStop(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

const folder = scratchFolder();
const pairs = {
  rsa: generateKeyPairSync('rsa', { modulusLength: 2048 }),
  ec: generateKeyPairSync('ec', { namedCurve: 'P-256' }),
  ed: generateKeyPairSync('ed25519'),
};
writeFiles(folder, {
  rsa: pairs.rsa.privateKey.export({ type: 'pkcs1', format: 'pem' }).replaceAll('\n', '\r\n'),
  ec: pairs.ec.privateKey.export({ type: 'pkcs8', format: 'pem', cipher: 'aes-256-cbc', passphrase: 'sesame' }),
  ed: pairs.ed.privateKey.export({ type: 'pkcs8', format: 'pem' }),
});

const SECRET = 'a-b+c:d %e';
const port = await freePort();
const issuer = `http://127.0.0.1:${port}`;
const registered = (id, method, more) => ({
  client_id: id,
  token_endpoint_auth_method: method,
  grant_types: ['client_credentials'],
  response_types: [],
  ...more,
});
const keys = ['rsa', 'ec'].map((kid) => ({ ...pairs[kid].publicKey.export({ format: 'jwk' }), kid }));
const stored = new Map();
const provider = new Provider(issuer, {
  adapter: () => ({ upsert: async (id, payload) => stored.set(id, payload), find: async (id) => stored.get(id) }),
  jwks: { keys: [pairs.rsa.privateKey.export({ format: 'jwk' })] },
  cookies: { keys: [SECRET] },
  ttl: { ClientCredentials: 600 },
  features: { clientCredentials: { enabled: true }, devInteractions: { enabled: false } },
  clients: [
    registered('basic', 'client_secret_basic', { client_secret: SECRET }),
    registered('post', 'client_secret_post', { client_secret: SECRET }),
    registered('signer', 'private_key_jwt', { jwks: { keys } }),
  ],
});
await serve(provider.callback(), port);

const headerFor = async (client) =>
  new ClientCredentials({ tokenUrl: `${issuer}/token`, ...client }).header(new Transport({}));

test.each([
  ['a secret in the header', { clientId: 'basic', clientSecret: SECRET }],
  ['a secret in the body', { clientId: 'post', clientSecret: SECRET, clientAuth: 'client_secret_post' }],
  ['an RSA key', { clientId: 'signer', clientKeyFile: join(folder, 'rsa'), clientKeyId: 'rsa' }],
  ['an encrypted P-256 key', { clientId: 'signer', clientKeyFile: join(folder, 'ec'), keyPassword: 'sesame', issuer }],
])('an OpenID provider gives a token for %s', async (_, client) => {
  const token = await provider.ClientCredentials.find((await headerFor(client)).slice('Bearer '.length));
  expect(token.clientId).toBe(client.clientId);
});

test.each([
  [{ clientSecret: 'wrong' }, 4, 'invalid_client: client authentication failed'],
  [
    { clientId: 'signer', clientKeyFile: join(folder, 'ec'), keyPassword: 'sesame', issuer: 'urn:other' },
    4,
    'invalid_client',
  ],
  [{ clientSecret: SECRET, clientAuth: 'post' }, 2, 'must be client_secret_basic, client_secret_post or'],
  [{ clientSecret: SECRET, clientAuth: 'private_key_jwt' }, 2, 'WAYPOST_CLIENT_KEY_FILE'],
  [{ clientKeyFile: join(folder, 'ec') }, 2, 'WAYPOST_KEY_PASSWORD'],
  [{ clientKeyFile: join(folder, 'ed') }, 2, 'must hold an RSA key'],
])('wrong credentials are named: %#', async (client, exitCode, cause) => {
  await expect(headerFor({ clientId: 'basic', ...client })).rejects.toMatchObject({
    exitCode,
    message: expect.stringContaining(cause),
  });
});

/** An issuer that records its requests and numbers its tokens, and a service that takes the tokens from `oldestValid` on. */
async function startPair(client = {}) {
  const pair = { requests: [], oldestValid: 1 };
  const url = await serve(async (request, response) => {
    const { authorization } = request.headers;
    if (request.method === 'GET')
      return response.writeHead(Number(authorization.slice('Bearer '.length)) >= pair.oldestValid ? 200 : 401).end('1');
    pair.requests.push({
      path: request.url,
      authorization,
      ...Object.fromEntries(new URLSearchParams(await text(request))),
    });
    response.end(JSON.stringify({ access_token: String(pair.requests.length), id_token: 'unread' }));
  });
  const credentials = new ClientCredentials({
    tokenUrl: `${url}/o/token/`,
    clientId: 'a-1',
    clientSecret: 'b_2',
    ...client,
  });
  const service = new Client({ url, retries: 0 }, credentials);
  return Object.assign(pair, { call: () => service.get('/', {}, z.number()) });
}

test('the issuer is asked at its exact address, with the scope and the audience', async () => {
  const { call, requests } = await startPair({ scope: 'a b', audience: 'urn:exchange' });
  await call();
  expect(requests).toEqual([
    {
      path: '/o/token/',
      authorization: `Basic ${btoa('a-1:b_2')}`,
      grant_type: 'client_credentials',
      scope: 'a b',
      audience: 'urn:exchange',
    },
  ]);
});

test('a secret that goes in the body is not in the header', async () => {
  const { call, requests } = await startPair({ clientAuth: 'client_secret_post' });
  await call();
  expect(requests).toMatchObject([{ authorization: undefined, client_id: 'a-1', client_secret: 'b_2' }]);
});

test('calls whose token is refused at the same time all go on, with one new token', async () => {
  const pair = await startPair();
  await pair.call();
  pair.oldestValid = 2;
  expect([await Promise.all([1, 2, 3].map(pair.call)), pair.requests.length]).toEqual([[1, 1, 1], 2]);
});

test('a call ends when its new token is refused too', async () => {
  const pair = Object.assign(await startPair(), { oldestValid: Infinity });
  await expect(pair.call()).rejects.toMatchObject({ exitCode: 4 });
  expect(pair.requests).toHaveLength(2);
});
