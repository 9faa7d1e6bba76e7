import { execFile } from 'node:child_process';
import { generateKeyPairSync, randomBytes, randomUUID } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import {
  eventually,
  mavenDependencies,
  preparePython,
  scratchFolder,
  startBadLink,
  startNginx,
  WORKSPACE,
  writeFiles,
} from '@waypost/testing';
import { Upload } from 'tus-js-client';
import { BINARY, gateway, partnerOf, sha256, startExchange, UPLOAD } from './exchange.js';

const HERE = `${WORKSPACE}apps/message-exchange/test`;
const [python, folder] = [await preparePython(), scratchFolder()];
const run = async (program, args) => (await promisify(execFile)(program, args)).stdout;
const newKey = () =>
  generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey.export({ type: 'pkcs8', format: 'pem' });
const payload = randomBytes(20_000_000);
writeFiles(folder, { payload, 'old.pem': newKey(), 'new.pem': newKey() });
const exchange = await startExchange({ '.evidence.key-file': join(folder, 'old.pem') });

const PIECE = 4_000_000;
const UPLOADERS = {
  'tus-js-client': (endpoint, file, headers, metadata) =>
    new Promise((onSuccess, onError) => {
      const retryDelays = Array(10).fill(1000);
      new Upload(createReadStream(file), {
        endpoint,
        headers,
        metadata,
        chunkSize: PIECE,
        retryDelays,
        onSuccess,
        onError,
      }).start();
    }),
  tuspy: (endpoint, file, ...described) =>
    run(python, [
      `${HERE}/python/upload_resumably.py`,
      endpoint,
      file,
      `${PIECE}`,
      ...described.map((each) => JSON.stringify(each)),
    ]),
};

test.each(Object.keys(UPLOADERS))(
  '%s finishes an upload through nginx, although one of two replicas is killed in the middle of a piece',
  async (client) => {
    const doomed = await startExchange(exchange.shared);
    // The doomed replica gets half of a piece, and waits for the rest.
    const link = Object.assign(await startBadLink(doomed.url, PIECE / 2), { swallows: true });
    const endpoint = `${await startNginx([exchange.url, link.url])}/api/partner/v4/uploads`;
    const [partner, id] = [partnerOf(exchange), randomUUID()];
    const authorization = gateway.bearer({ bproles: { [partner.bpId]: [UPLOAD] } });
    const headers = { authorization, 'bp-id': partner.bpId, 'message-id': id, 'message-type': 'scan' };

    await Promise.all([
      UPLOADERS[client](endpoint, join(folder, 'payload'), headers, { filetype: BINARY, filename: 'Größe.bin' }),
      eventually('the doomed replica has a piece', () => link.sent > PIECE).then(() => doomed.program.stop('SIGKILL')),
    ]);

    expect([(await partner.inboundStatus(id)).json.fileName, sha256((await partner.collect(id)).bytes)]).toEqual([
      'Größe.bin',
      sha256(payload),
    ]);
  },
);

const VERIFIERS = {
  Nimbus: async (args) =>
    run('java', ['-cp', join(await mavenDependencies('nimbus'), '*'), `${HERE}/java/VerifyEvidence.java`, ...args]),
  PyJWT: (args) => run(python, [`${HERE}/python/verify_evidence.py`, ...args]),
};

describe.each(Object.keys(VERIFIERS))('%s', (library) => {
  const verdicts = async ({ url }, ...statements) =>
    (await VERIFIERS[library]([`${url}/api/partner/v4/keys`, ...statements])).trim().split('\n');
  async function statementOf(signer, body) {
    const [partner, id] = [partnerOf(signer), randomUUID()];
    await partner.upload(id, body);
    return (await partner.operate('GET', `/inbound/${id}/evidence`)).text;
  }

  test("verifies a statement, and refuses it with another's content", async () => {
    const [genuine, other] = [await statementOf(exchange, '<a/>'), await statementOf(exchange, '<b/>')];
    const forged = genuine.split('.').with(1, other.split('.')[1]).join('.');
    expect(await verdicts(exchange, genuine, forged)).toEqual([sha256('<a/>'), 'refused']);
  });

  test('verifies statements from before and after a rotation of the key', async () => {
    const before = await statementOf(exchange, '<a/>');
    const keys = {
      '.evidence.key-file': join(folder, 'new.pem'),
      '.evidence.retired-key-files': [join(folder, 'old.pem')],
    };
    const rotated = await startExchange({ ...exchange.shared, ...keys });
    const after = await statementOf(rotated, '<b/>');
    expect(after.split('.')[0]).not.toBe(before.split('.')[0]);
    expect(await verdicts(rotated, before, after)).toEqual([sha256('<a/>'), sha256('<b/>')]);
  });
});
