import { createHash, randomBytes, randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventually, freePort, has, Program, scratchFolder, send } from '@waypost/testing';
import { application, authorization, exchange, filesIn, partner } from './stack.js';
import { COMMAND, waypost } from './waypost.js';

const sha256 = (bytes) => createHash('sha256').update(bytes).digest('hex');

function fileOf(content, name = 'payload.bin') {
  const path = join(scratchFolder(), name);
  writeFileSync(path, content);
  return path;
}

async function publish(bpId, body) {
  const id = randomUUID();
  const headers = { authorization, 'bp-id': bpId, 'message-type': 't', 'content-type': 'application/octet-stream' };
  await send(`${exchange.url}/api/internal/v3/messages/${id}`, {
    method: 'PUT',
    query: { topicName: 't' },
    headers,
    body,
  });
  return id;
}

test('what is published is received once, with its description', async () => {
  const [bpId, into, payload] = [randomUUID(), scratchFolder(), randomBytes(3_000_000)];
  const flags = [
    '--bp-id',
    bpId,
    '--type',
    'Rückmeldung',
    '--topic',
    'news',
    '--metadata',
    'a=b=c',
    '--reference',
    '注文',
  ];
  const messageId = (await waypost(['publish', fileOf(payload, 'a.PDF'), ...flags], application)).stdout.trim();
  const receive = () => waypost(['receive', '--json', '--bp-id', bpId, '--into', into], partner(bpId));
  const file = join(into, `${messageId}.pdf`);
  expect(JSON.parse((await receive()).stdout)).toEqual({
    file,
    messageId,
    messageType: 'Rückmeldung',
    contentType: 'application/pdf',
    partnerExternalReference: '注文',
    metadata: { a: 'b=c' },
  });
  expect([sha256(readFileSync(file)), await receive()]).toEqual([sha256(payload), { code: 0, stdout: '', stderr: '' }]);
  expect(await waypost(['receive', '--bp-id', bpId, '--into', into, '--topic', 'news'], partner(bpId))).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('belongs to'),
  });
});

test('standard input is sent, and an application receives it', async () => {
  const [bpId, into] = [randomUUID(), scratchFolder()];
  const sent = await waypost(
    ['send', '-', '--json', '--bp-id', bpId, '--type', 't', '--content-type', 'application/xml'],
    partner(bpId),
    '<a/>',
  );
  const { messageId, ...rest } = JSON.parse(sent.stdout);
  await waypost(['receive', '--inbound', '--bp-id', bpId, '--into', into], {
    ...application,
    WAYPOST_TOKEN_URL: '',
    WAYPOST_TOKEN: authorization,
  });
  expect([rest, readFileSync(join(into, `${messageId}.xml`), 'utf8')]).toEqual([
    { size: 4, sha256: sha256('<a/>') },
    '<a/>',
  ]);
});

test.each([
  ['its first half', (payload) => payload.subarray(0, 100_000), ''],
  ['all of it', (payload) => payload, ''],
  ['wrong bytes', () => randomBytes(1000), 'digest'],
  ['too many bytes', () => randomBytes(300_000), 'digest'],
])('a download that finds %s from an earlier attempt ends with the right file', async (_, partOf, notice) => {
  const [bpId, into, payload] = [randomUUID(), scratchFolder(), randomBytes(200_000)];
  const id = await publish(bpId, payload);
  mkdirSync(join(into, '.waypost'));
  writeFileSync(join(into, '.waypost', `${id}.bin.part`), partOf(payload));
  const { code, stderr } = await waypost(['receive', '--bp-id', bpId, '--into', into], partner(bpId));
  expect([code, stderr && /digest/.exec(stderr)?.[0], sha256(readFileSync(join(into, `${id}.bin`)))]).toEqual([
    0,
    notice,
    sha256(payload),
  ]);
});

test('a receiver that is killed again and again, while its files are taken away, neither loses nor repeats one', async () => {
  const [bpId, into, taken, expected] = [randomUUID(), scratchFolder(), scratchFolder(), {}];
  for (let n = 0; n < 60; n++) {
    const payload = randomBytes(n % 10 ? 100 : 2_000_000);
    expected[`${await publish(bpId, payload)}.bin`] = sha256(payload);
  }
  const args = ['receive', '--follow', '--bp-id', bpId, '--into', into];
  while (filesIn(taken).length < 60) {
    const receiver = new Program('receive', [...COMMAND, ...args], { env: partner(bpId) });
    await receiver.until(() => filesIn(into).length > 0);
    await receiver.stop('SIGKILL');
    for (const name of filesIn(into)) {
      expect(existsSync(join(taken, name))).toBe(false);
      renameSync(join(into, name), join(taken, name));
    }
  }
  expect(Object.fromEntries(filesIn(taken).map((name) => [name, sha256(readFileSync(join(taken, name)))]))).toEqual(
    expected,
  );

  const follower = new Program('receive', [...COMMAND, ...args], { env: partner(bpId) });
  const late = await publish(bpId, 'late');
  await follower.until(() => follower.output.includes(late));
  expect([filesIn(into), (await waypost(args, partner(bpId))).code]).toEqual([[`${late}.bin`], 6]);
});

test('of several receivers that start together, also after a kill, exactly one gets the folder', async () => {
  const [bpId, into] = [randomUUID(), scratchFolder()];
  const command = [...COMMAND, 'receive', '--follow', '--bp-id', bpId, '--into', into];
  for (let round = 0; round < 5; round++) {
    const receivers = [1, 2, 3].map(() => new Program('receive', command, { env: partner(bpId) }));
    await eventually('two have ended', () => receivers.filter(({ running }) => !running).length >= 2);
    const codes = await Promise.all(receivers.map((receiver) => receiver.stop('SIGKILL')));
    expect(codes.sort()).toEqual([6, 6, null]);
  }
});

test('a send outlasts a restart of the exchange', async () => {
  const [bpId, id] = [randomUUID(), randomUUID()];
  await exchange.program.stop();
  const sender = new Program('send', [...COMMAND, 'send', fileOf('a'), '--id', id, '--bp-id', bpId, '--type', 't'], {
    env: partner(bpId),
  });
  await eventually('it has failed once', () => sender.output.includes('trying again'));
  await exchange.start();
  expect([
    await sender.ended,
    (await send(`${exchange.url}/api/internal/v3/messages/${id}`, { headers: { authorization, accept: '*/*' } })).text,
  ]).toEqual([0, 'a']);
});

test.each([
  [2, 'USAGE', async () => [['--id', '..'], {}]],
  [3, 'MEDIA_TYPE_NOT_ACCEPTED', async () => [['--content-type', 'a/b'], {}]],
  [4, 'FORBIDDEN', async () => [[], { WAYPOST_CLIENT_ID: 'other' }]],
  [4, 'TOKEN_REFUSED', async () => [[], { WAYPOST_CLIENT_SECRET: 'wrong' }]],
  [4, 'NO_CREDENTIALS', async () => [[], { WAYPOST_CLIENT_SECRET: '' }]],
  [5, 'UNREACHABLE', async () => [['--retries', '0', '--url', `http://127.0.0.1:${await freePort()}`], {}]],
])('exit code %i goes with %s', async (exitCode, error, change) => {
  const [flags, env] = await change();
  const { code, stderr } = await waypost(
    ['--json', 'send', fileOf(Buffer.alloc(5_000_000)), '--bp-id', 'acme', '--type', 't', ...flags],
    { ...partner('acme'), ...env },
  );
  expect([code, JSON.parse(stderr).error]).toEqual([exitCode, error]);
});

(has('the progress bar', 'script') && process.platform === 'linux' ? test : test.skip)(
  'a terminal gets a progress bar',
  async () => {
    const command = `${COMMAND.join(' ')} send ${fileOf(Buffer.alloc(5_000_000))} --bp-id acme --type t`;
    const terminal = new Program('script', ['script', '--quiet', '--return', '--command', command, '/dev/null'], {
      env: { PATH: process.env.PATH, ...partner('acme') },
    });
    expect([await terminal.ended, terminal.output]).toEqual([0, expect.stringMatching(/\[[#.]{30}\] \d+% of 5\.0 MB/)]);
  },
);
