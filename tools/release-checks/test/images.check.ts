// Run by .ci/images, which builds the images first. The name keeps this file out of `npm test`.
import { execFileSync } from 'node:child_process';
import { createHash, randomUUID } from 'node:crypto';
import { chmodSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  eventFiles,
  eventually,
  findProgram,
  freePort,
  newDatabase,
  Program,
  scratchFolder,
  send,
  serveGit,
  startClamd,
  startKafka,
  startS3,
  TestIssuer,
  TestRegistry,
} from '@waypost/testing';
import { startOtlpReceiver } from './otlp-receiver.js';
import { startPod } from './pod.js';

const [ownIssuer, gateway, kafka] = await Promise.all([TestIssuer.start(), TestIssuer.start(), startKafka()]);
const ISSUER_AND_KAFKA = {
  SVC_SECURITY_OAUTH2_RESOURCESERVER_AUTHORIZATION_SERVER_ISSUER: ownIssuer.url,
  SVC_KAFKA_BOOTSTRAP_SERVERS: kafka.address,
};
const sha256 = (bytes) => createHash('sha256').update(bytes).digest('hex');

const USERS = [
  { uid: 1000, gid: 1000 },
  { uid: 1_000_680_000, gid: 0, assignedId: 1_000_680_000 },
];

/** Gives a folder with the client's `key` and `known_hosts`, owned by root and readable to all, as a Secret's files are. */
async function serveSsh() {
  const [own, keys, port] = [scratchFolder(), scratchFolder(), await freePort()];
  const [hostKey, key] = [join(own, 'host'), join(keys, 'key')];
  for (const file of [hostKey, key]) execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', file]);
  writeFileSync(join(keys, 'known_hosts'), `[127.0.0.1]:${port} ${readFileSync(`${hostKey}.pub`, 'utf8')}`);
  chmodSync(keys, 0o755);
  chmodSync(key, 0o644);
  mkdirSync('/run/sshd', { recursive: true });
  const options = [
    `ListenAddress=127.0.0.1:${port}`,
    `AuthorizedKeysFile=${key}.pub`,
    'StrictModes=no',
    'PidFile=none',
  ];
  const flags = ['-D', '-e', '-f', '/dev/null', '-h', hostKey, ...options.flatMap((option) => ['-o', option])];
  const sshd = new Program('sshd', [findProgram('sshd'), ...flags]);
  await sshd.until(() => sshd.output.includes('listening'));
  return { url: `ssh://root@127.0.0.1:${port}`, keys };
}

async function expectStoredContract(url, app, registryUrl) {
  const as = (name) => ({ authorization: `Basic ${btoa(`${name}:secret`)}` });
  const contract = { role: 'PRODUCER', messageType: 'OrderEvent', messageTypeVersion: '1.0.0', topic: app };
  const body = JSON.stringify({ contracts: [{ ...contract, registryUrl }] });
  const upload = await send(`${url}/api/contracts/${app}/1.0.0`, { method: 'PUT', headers: as('uploader'), body });
  expect(upload).toMatchObject({ status: 201 });
  const { json } = await send(`${url}/api/contracts`, { headers: as('reader') });
  expect(json).toContainEqual(expect.objectContaining(contract));
}

/** The checks of every pod, around the `work` of one. The pods run in turn, since all have the same port. */
function describePod(service, { writable, neighbours, work }) {
  describe.each(USERS)(`the pod of ${service}, as the user $uid`, ({ uid, gid, assignedId }) => {
    let pod, given, receiver;
    beforeAll(async () => {
      [given, receiver] = await Promise.all([neighbours(), startOtlpReceiver()]);
      pod = await startPod(service, {
        assignedId,
        folders: given.folders,
        secret: { ...given.secret, 'datasource-url': await newDatabase() },
        addresses: { ...given.addresses, ...receiver.environment },
      });
    });
    afterAll(() => pod?.kill());

    test('runs as that user, with no capabilities and no way to gain any', () => {
      const lines = pod.exec('cat', '/proc/1/status').stdout.split('\n');
      expect(Object.fromEntries(lines.map((line) => line.split(/:?\s+/, 2)))).toMatchObject({
        Uid: String(uid),
        Gid: String(gid),
        CapEff: '0000000000000000',
        CapBnd: '0000000000000000',
        NoNewPrivs: '1',
      });
    });

    test.each(['/tmp', '/settings', '/database-ca'])('cannot write to %s', (folder) => {
      expect(pod.exec('touch', `${folder}/file`)).toMatchObject({
        status: 1,
        stderr: expect.stringContaining('Read-only file system'),
      });
    });

    test(`can write to ${writable.join(' and ') || 'no folder'}, and to nothing else`, () => {
      const { stdout } = pod.exec(
        'find',
        '/',
        '-path',
        '/proc',
        '-prune',
        '-o',
        '-type',
        'd',
        '-print',
        '-writable',
        '-printf',
        'writable %p\\n',
      );
      expect(stdout).toContain('/service\n');
      expect(stdout.match(/(?<=^writable ).*/gm) ?? []).toEqual(writable);
    });

    test("owns the image's /data or is in its group, so that a new volume there can be written", () => {
      const { uid: owner, gid: group, mode } = statSync(join(pod.imagePath, 'data'));
      expect(mode & ((owner === uid ? 0o700 : 0) | (group === gid ? 0o070 : 0))).toBe(assignedId ? 0o070 : 0o700);
    });

    test('has a home folder, which the S3 client and ssh look for', () => {
      expect(pod.exec('node', '-p', 'os.homedir()').stdout).toBe('/home/node\n');
    });

    for (const [name, check] of Object.entries(work)) test(name, () => check(pod, given));

    test('exits with 0 on SIGTERM', async () => {
      expect(await pod.terminate()).toBe(0);
    });

    test('has sent the spans of its requests', () => {
      expect(receiver.spans).toContainEqual(expect.objectContaining({ service, name: expect.stringMatching(/^PUT /) }));
    });
  });
}

describePod('message-exchange', {
  writable: [],
  async neighbours() {
    const [s3, clamd] = await Promise.all([startS3(), startClamd()]);
    return {
      s3,
      secret: { 's3-access-key-id': s3.settings.accessKeyId, 's3-secret-access-key': s3.settings.secretAccessKey },
      addresses: {
        ...ISSUER_AND_KAFKA,
        SVC_SECURITY_OAUTH2_RESOURCESERVER_B2B_GATEWAY_ISSUER: gateway.url,
        SVC_MESSAGEEXCHANGE_STORAGE_S3_ENDPOINT: s3.settings.endpoint,
        SVC_MESSAGEEXCHANGE_STORAGE_S3_BUCKET: s3.settings.bucket,
        SVC_MESSAGEEXCHANGE_MALWARESCAN_CLAMD_HOST: clamd.settings.host,
        SVC_MESSAGEEXCHANGE_MALWARESCAN_CLAMD_PORT: clamd.settings.port,
      },
    };
  },
  work: {
    async 'stores a large upload in the bucket, has it scanned, announces it and hands it out'({ url }, { s3 }) {
      const [id, aud] = [randomUUID(), 'message-exchange'];
      const body = `<order>${'<line>1234567890</line>'.repeat(1_000_000)}</order>`;
      const headers = {
        authorization: gateway.bearer({ aud, bproles: { acme: ['example_@b2bmessagein_#write'] } }),
        'bp-id': 'acme',
        'message-type': 'order',
        'content-type': 'application/xml',
      };
      const upload = await send(`${url}/api/partner/v4/messages/${id}`, { method: 'PUT', headers, body });
      expect([upload.status, await s3.keys()]).toEqual([201, [expect.stringMatching(/^payloads\//)]]);

      const event = await eventually(
        'it is announced',
        async () => (await kafka.events('b2b-message-received')).find(({ body }) => body.messageId === id),
        90,
      );
      expect(JSON.stringify(event.body)).toContain('NO_THREATS_FOUND');

      const authorization = ownIssuer.bearer({ aud, userroles: ['example_@b2bmessagein_#read'] });
      const download = await send(`${url}/api/internal/v3/messages/${id}`, {
        headers: { authorization, accept: '*/*' },
      });
      expect([download.status, sha256(download.bytes)]).toEqual([200, sha256(body)]);
    },
  },
});

describePod('contract-service', {
  writable: ['/data'],
  async neighbours() {
    const folder = scratchFolder();
    new TestRegistry(join(folder, 'shop'), eventFiles('OrderEvent', { '1.0.0': 'string id;' }));
    const git = await serveGit(folder, { login: 'robot:secret' });
    const ssh = await serveSsh();
    const user = (username) => JSON.stringify([{ username, password: 'secret' }]);
    return {
      overHttp: `${git.url}/shop`,
      overSsh: `${ssh.url}${folder}/shop`,
      folders: { '/mnt': ssh.keys },
      secret: {
        'read-users': user('reader'),
        'upload-contract-users': user('uploader'),
        'registry-credentials': JSON.stringify([
          { url: git.url, username: 'robot', password: 'secret' },
          { url: ssh.url, 'ssh-key-file': '/mnt/key', 'known-hosts-file': '/mnt/known_hosts' },
        ]),
      },
      addresses: { SVC_MESSAGECONTRACT_REGISTRY_ALLOWED_URLS: `${git.url},${ssh.url}` },
    };
  },
  work: {
    'stores a contract whose schema it fetches over HTTP': ({ url }, { overHttp }) =>
      expectStoredContract(url, 'shop', overHttp),
    'stores a contract whose schema it fetches over ssh': ({ url }, { overSsh }) =>
      expectStoredContract(url, 'bank', overSsh),
  },
});

describePod('search-item-host', {
  writable: [],
  neighbours: () => ({ addresses: ISSUER_AND_KAFKA }),
  work: {
    async 'stores an object and gives its projection'({ url }) {
      const userroles = ['example_@searchitem_#write', 'example_@searchitem_#read'];
      const headers = { authorization: ownIssuer.bearer({ aud: 'search-item-host', userroles }) };
      const body = JSON.stringify({ version: '1', object: { customer: { name: 'Acme' }, total: 3 } });
      expect(await send(`${url}/api/objects/Order/1`, { method: 'PUT', headers, body })).toMatchObject({ status: 201 });
      const query = { index_type: 'Order', origin_id: '1' };
      const { json } = await send(`${url}/index-api/searchitems`, { headers, query });
      expect(json.data).toEqual({ customer_name: 'Acme' });
    },
  },
});
