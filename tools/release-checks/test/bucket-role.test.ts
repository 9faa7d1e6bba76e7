import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import {
  atStop,
  eventually,
  freePort,
  has,
  LocalService,
  newDatabase,
  send,
  startS3,
  TestIssuer,
} from '@waypost/testing';

const [POLICY] = /(?<=```json\n)\{\n {2}"Version"[^`]*/.exec(
  readFileSync('docs/exchange/run-in-production.md', 'utf8'),
);
const LARGE = `<order>${'<line>1234567890</line>'.repeat(300_000)}</order>`;

/** Temporary keys from MinIO's token service, which can do only what the documented policy allows. */
function assumeRole({ endpoint, region, bucket, accessKeyId, secretAccessKey }) {
  const Policy = POLICY.replaceAll('waypost-messages', bucket);
  const form = new URLSearchParams({ Action: 'AssumeRole', Version: '2011-06-15', Policy }).toString();
  const signed = ['--aws-sigv4', `aws:amz:${region}:sts`, '--user', `${accessKeyId}:${secretAccessKey}`];
  const answer = execFileSync('curl', ['-fsS', '--noproxy', '*', ...signed, '--data', form, `${endpoint}/`]).toString();
  const [AccessKeyId, SecretAccessKey, Token, Expiration] = [
    'AccessKeyId',
    'SecretAccessKey',
    'SessionToken',
    'Expiration',
  ].map((name) => new RegExp(`<${name}>([^<]+)`).exec(answer)[1]);
  return { AccessKeyId, SecretAccessKey, Token, Expiration };
}

/** Hands the keys out as the agent of EKS Pod Identity does, and gives its URL. */
async function serveKeys(keys) {
  const port = await freePort();
  const server = createServer((_, response) => response.end(JSON.stringify(keys)));
  await once(server.listen(port, '127.0.0.1'), 'listening');
  atStop(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${port}/`;
}

async function startExchange({ retention = '1d', prefix = 'payloads/' } = {}) {
  const [s3, issuer, gateway] = await Promise.all([startS3(), TestIssuer.start(), TestIssuer.start()]);
  const { bucket, endpoint, region } = s3.settings;
  const settings = {
    'datasource.url': await newDatabase(),
    'security.oauth2.resourceserver': {
      systemName: 'a',
      b2bGateway: { issuer: gateway.url },
      authorizationServer: { issuer: issuer.url },
    },
    messageexchange: { retention, 'sweep-interval': '1s', 'storage.s3': { bucket, endpoint, region, prefix } },
  };
  // The SDK would prefer any keys that the user who runs the tests has.
  const environment = {
    AWS_CONTAINER_CREDENTIALS_FULL_URI: await serveKeys(assumeRole(s3.settings)),
    AWS_CONTAINER_CREDENTIALS_RELATIVE_URI: undefined,
    AWS_ACCESS_KEY_ID: undefined,
    AWS_PROFILE: undefined,
    AWS_WEB_IDENTITY_TOKEN_FILE: undefined,
    AWS_CONFIG_FILE: '/dev/null',
    AWS_SHARED_CREDENTIALS_FILE: '/dev/null',
  };
  const { url } = await LocalService.start('message-exchange', settings, { environment });
  const id = randomUUID();
  const partner = {
    authorization: gateway.bearer({ bproles: { acme: ['a_@b2bmessagein_#write'] } }),
    'bp-id': 'acme',
    'message-type': 'order',
    'content-type': 'application/xml',
  };
  const application = { authorization: issuer.bearer({ userroles: ['a_@b2bmessagein_#read'] }), accept: '*/*' };
  return {
    s3,
    upload: () => send(`${url}/api/partner/v4/messages/${id}`, { method: 'PUT', headers: partner, body: LARGE }),
    download: () => send(`${url}/api/internal/v3/messages/${id}`, { headers: application }),
  };
}

(has("the bucket's policy", 'minio', 'curl') ? describe : describe.skip)(
  'an exchange without S3 keys, whose role has the documented policy',
  () => {
    test('stores a payload in parts, and reads it back', async () => {
      const { upload, download } = await startExchange();
      expect([(await upload()).status, (await download()).text === LARGE]).toEqual([201, true]);
    });

    test('deletes the payload of an expired message', async () => {
      const { s3, upload } = await startExchange({ retention: '1s' });
      expect((await upload()).status).toBe(201);
      await eventually('the bucket is empty', async () => (await s3.keys()).length === 0);
    });

    test('cannot write outside its prefix, so the policy is in force', async () => {
      const { upload } = await startExchange({ prefix: 'elsewhere/' });
      expect((await upload()).json.code).toBe('STORAGE_UNAVAILABLE');
    });
  },
);
