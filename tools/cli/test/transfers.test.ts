import { createHash, randomBytes, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { localToken } from '@waypost/local-stack';
import {
  atStop,
  eventually,
  Program,
  scratchFolder,
  send,
  startBadLink,
  WORKSPACE,
  writeFiles,
} from '@waypost/testing';
import { PartnerClient } from '../src/index.js';
import { access, application, authorization, exchange, filesIn, partner, uploadsOf } from './stack.js';
import { COMMAND, waypost } from './waypost.js';

const sha256 = (bytes) => createHash('sha256').update(bytes).digest('hex');
const LARGE = randomBytes(12_000_000);
const onLinux = process.platform === 'linux' ? describe : describe.skip;

async function newPartner(url = exchange.url) {
  const [bpId, folder, stateDir] = [randomUUID(), scratchFolder(), scratchFolder()];
  const token = await localToken(access, { bpId });
  const env = { ...partner(bpId), WAYPOST_EXCHANGE_URL: url, WAYPOST_STATE_DIR: stateDir };
  const internal = (path, call) =>
    send(`${exchange.url}/api/internal/v3${path}`, { ...call, headers: { authorization, ...call?.headers } });
  return {
    ...{ bpId, folder, env, token },
    library: new PartnerClient({ url, bpId, credentials: { token }, retries: 0, stateDir }),
    run: (args, more, input) => waypost([...args, '--bp-id', bpId], { ...env, ...more }, input),
    notes: () =>
      readdirSync(join(stateDir, 'uploads')).map((name) => JSON.parse(readFileSync(join(stateDir, 'uploads', name)))),
    uploads: async () =>
      Promise.all((await uploadsOf(bpId)).map(async ({ messageId }) => (await internal(`/inbound/${messageId}`)).json)),
    statusOf: async (id) => (await internal(`/outbound/${bpId}/${id}`)).json,
    async publish(body, name = 'a.bin') {
      const id = randomUUID();
      const described = { 'content-type': 'application/octet-stream', 'content-disposition': `a; filename="${name}"` };
      const headers = { 'bp-id': bpId, 'message-type': 't', ...described };
      await internal(`/messages/${id}`, { method: 'PUT', query: { topicName: 't' }, headers, body });
      return id;
    },
  };
}

describe('a large upload', () => {
  test('arrives over a link that keeps breaking, without using up retries', async () => {
    const link = await startBadLink(exchange.url, 5_000_000);
    const { folder, run, uploads, notes } = await newPartner(link.url);
    writeFiles(folder, { 'Größe, 1.pdf': LARGE });
    const { code } = await run([
      'send',
      join(folder, 'Größe, 1.pdf'),
      '--type',
      't',
      '--reference',
      '注文',
      '--retries',
      '1',
    ]);
    expect([code, await uploads(), notes()]).toMatchObject([
      0,
      [
        {
          sha256: sha256(LARGE),
          fileName: 'Größe, 1.pdf',
          contentType: 'application/pdf',
          partnerExternalReference: '注文',
        },
      ],
      [],
    ]);
  });

  test.each([
    ['passes on only whole requests', 9_000_000, undefined],
    ['refuses PATCH', Infinity, 'PATCH'],
  ])('gets through a gateway that %s', async (_how, breaksAfter, refused) => {
    const buffering = createServer(async (incoming, answer) => {
      const body = await incoming.toArray().then(Buffer.concat, () => undefined);
      const { method, headers } = incoming;
      if (!body) return;
      if (method === refused) return void answer.writeHead(405).end();
      request(exchange.url + incoming.url, { method, headers }, (got) =>
        got.pipe(answer.writeHead(got.statusCode, got.headers)),
      ).end(body);
    });
    await once(buffering.listen(0, '127.0.0.1'), 'listening');
    atStop(() => buffering.close().closeAllConnections());
    const link = await startBadLink(`http://127.0.0.1:${buffering.address().port}`, breaksAfter);
    const { run, uploads } = await newPartner(link.url);
    await run(['send', '-', '--type', 't'], {}, LARGE);
    expect(await uploads()).toMatchObject([{ sha256: sha256(LARGE) }]);
  });

  /** A `send` that has got 9 MB through, and hangs. */
  async function hangingSend(...flags) {
    const link = Object.assign(await startBadLink(exchange.url, 9_000_000), { swallows: true });
    const own = await newPartner(link.url);
    writeFiles(own.folder, { 'a.bin': LARGE });
    const args = ['send', join(own.folder, 'a.bin'), '--type', 't'];
    const sender = new Program('send', [...COMMAND, ...args, ...flags, '--bp-id', own.bpId], { env: own.env });
    await sender.until(() => link.sent > LARGE.length);
    Object.assign(link, { limit: Infinity, sent: 0 });
    const [{ messageId, uploadId }] = own.notes();
    const headers = { authorization: `Bearer ${own.token}`, 'bp-id': own.bpId, 'tus-resumable': '1.0.0' };
    const tus = (method) => send(`${exchange.url}/api/partner/v4/uploads/${uploadId}`, { method, headers });
    const kill = async () => {
      await sender.stop('SIGKILL');
      await eventually('its bytes are kept', async () => (await tus('HEAD')).headers['upload-offset'] > 8_000_000);
    };
    return { ...own, link, args, messageId, tus, kill };
  }

  test('goes on under its id when the same command is run after a kill', async () => {
    const { kill, run, args, messageId, link, uploads } = await hangingSend();
    await kill();
    expect((await run(args)).stdout).toBe(`${messageId}\n`);
    expect([await uploads(), link.sent < 4_000_000]).toMatchObject([[{ messageId, sha256: sha256(LARGE) }], true]);
  });

  test('starts over if the exchange no longer has it', async () => {
    const { kill, tus, run, args, messageId, uploads } = await hangingSend();
    await kill();
    await tus('DELETE');
    await run(args);
    expect(await uploads()).toMatchObject([{ messageId, sha256: sha256(LARGE) }]);
  });

  test('is not taken over while its sender lives', async () => {
    const { run, args, messageId } = await hangingSend();
    expect(await run(args)).toMatchObject({ code: 0, stdout: expect.not.stringContaining(messageId) });
  });

  test('under a chosen id is resumed by the library, and by no run without that id', async () => {
    const { kill, run, args, messageId, library, link } = await hangingSend('--id', randomUUID());
    await kill();
    const described = { messageType: 't', contentType: 'application/octet-stream', fileName: 'a.bin' };
    await library.upload({ messageId, ...described, payload: LARGE });
    expect(link.sent).toBeLessThan(4_000_000);
    expect(await run(args)).toMatchObject({ code: 0, stdout: expect.not.stringContaining(messageId) });
  });

  test('needs no folder for its note', async () => {
    const { run, uploads } = await newPartner();
    const { stderr } = await run(['send', '-', '--type', 't'], { WAYPOST_STATE_DIR: '/dev/null' }, LARGE);
    expect([stderr, await uploads()]).toMatchObject([
      expect.stringContaining('WAYPOST_STATE_DIR'),
      [{ size: LARGE.length }],
    ]);
  });
});

describe('a damaged message', () => {
  async function withDamage(size) {
    const [own, payload] = [await newPartner(), randomBytes(size)];
    const [damaged, next] = [await own.publish(payload), await own.publish('next')];
    const files = readdirSync(exchange.dataDir, { recursive: true }).map((path) => join(exchange.dataDir, path));
    const file = files.find((path) => statSync(path, { throwIfNoEntry: false })?.size === size);
    writeFileSync(file, Buffer.from(payload).fill(0, 1000, 1016));
    const receive = (...flags) =>
      own.run(['receive', '--into', own.folder, '--acknowledge', '--retries', '1', ...flags]);
    return { ...own, damaged, next, receive, stopped: await receive(), repair: () => writeFileSync(file, payload) };
  }

  test('stops receive with its id, and --skip passes over it without a receipt', async () => {
    const { folder, damaged, next, receive, stopped, statusOf } = await withDamage(3_000_001);
    expect(stopped).toMatchObject({ code: 5, stderr: expect.stringContaining(`--skip ${damaged}`) });
    const { code } = await receive('--skip', damaged.toUpperCase());
    expect([code, filesIn(folder), (await statusOf(damaged)).status]).toEqual([0, [`${next}.bin`], 'WAITING']);
  });

  test('is received once it is repaired', async () => {
    const { folder, receive, repair } = await withDamage(3_000_002);
    repair();
    expect([(await receive()).stderr, filesIn(folder).length]).toEqual(['', 2]);
  });
});

test("the library's receipt confirms the digest of its download, and an answered message can be left out", async () => {
  const { library, publish, folder, statusOf } = await newPartner();
  const [answered, open] = [await publish('a'), await publish('b')];
  await library.download(answered, join(folder, 'a'));
  await library.acknowledge(answered);
  expect([(await statusOf(answered)).digestConfirmed, await library.poll({ unanswered: true })]).toMatchObject([
    true,
    [{ messageId: open }],
  ]);
});

test('a download that keeps breaking gets through without using up retries', async () => {
  const breaking = createServer(({ url, headers }, answer) => {
    request(exchange.url + url, { headers }, async (got) => {
      const body = Buffer.concat(await got.toArray());
      answer.writeHead(got.statusCode, got.headers);
      if (body.length > 3_000_000) answer.write(body.subarray(0, 3_000_000), () => answer.socket.end());
      else answer.end(body);
    }).end();
  });
  await once(breaking.listen(0, '127.0.0.1'), 'listening');
  atStop(() => breaking.close().closeAllConnections());
  const { folder, run, publish } = await newPartner(`http://127.0.0.1:${breaking.address().port}`);
  const id = await publish(LARGE);
  await run(['receive', '--into', folder, '--retries', '1']);
  expect(sha256(readFileSync(join(folder, `${id}.bin`)))).toBe(sha256(LARGE));
});

test('a download that can no longer be finished is reported and removed', async () => {
  const [{ folder, run }, id] = [await newPartner(), randomUUID()];
  writeFiles(folder, { [`.waypost/${id}.xml.part`]: '<a' });
  const receive = async () => (await run(['receive', '--into', folder])).stderr;
  expect([await receive(), await receive()]).toEqual([expect.stringContaining(`${id} is passed over`), '']);
});

onLinux('a full disk', () => {
  test('ends receive while the exchange still keeps the connection open', async () => {
    let closed;
    const messages = [{ messageId: randomUUID(), messageType: 't', contentType: 'application/xml' }];
    const endless = createServer(({ url, socket }, answer) => {
      if (url.includes('?')) return answer.end(JSON.stringify({ messages }));
      closed = once(socket, 'close');
      answer.write('<a');
    });
    await once(endless.listen(0, '127.0.0.1'), 'listening');
    atStop(() => endless.close().closeAllConnections());
    const { folder, env, bpId } = await newPartner(`http://127.0.0.1:${endless.address().port}`);
    const noRoom = ['/bin/sh', '-c', 'trap "" XFSZ; ulimit -f 0; exec "$@"', 'sh'];
    const receiver = new Program('receive', [...noRoom, ...COMMAND, 'receive', '--into', folder, '--bp-id', bpId], {
      env,
    });
    expect([await receiver.ended, receiver.output]).toEqual([6, expect.stringContaining('EFBIG')]);
    await closed;
  });
});

onLinux("under Windows' rules for files", () => {
  const WINDOWS = { NODE_OPTIONS: `--import ${pathToFileURL(`${WORKSPACE}tools/cli/test/windows-rules.js`)}` };

  test('receive resumes, starts over and gives names that Windows allows', async () => {
    const { folder, run, publish } = await newPartner();
    const names = { 'a:b?.txt': 'a_b_.txt', 'NUL .txt': '_NUL .txt', 'end.': 'end_' };
    const ids = [];
    for (const name of Object.keys(names)) ids.push(await publish(name, name));
    writeFiles(folder, { [`.waypost/${ids[0]}.bin.part`]: 'a:', [`.waypost/${ids[1]}.bin.part`]: 'wrong' });
    const { code, stderr } = await run(['receive', '--into', folder, '--keep-names', '--acknowledge'], WINDOWS);
    expect([code, stderr]).toEqual([0, expect.stringMatching(/^Message .* digest; trying again .*\n$/)]);
    expect(Object.fromEntries(filesIn(folder).map((name) => [readFileSync(join(folder, name), 'utf8'), name]))).toEqual(
      names,
    );
  });

  test('a folder is sent, and an application receives it', async () => {
    const [{ folder, run, notes }, into] = [await newPartner(), scratchFolder()];
    writeFiles(folder, { 'a.xml': 'a', 'large.bin': LARGE, 'refused.zip': 'z' });
    const { code } = await run(['send', folder, '--type', 't', '--settle', '0'], WINDOWS);
    await run(['receive', '--inbound', '--keep-names', '--into', into], { ...application, ...WINDOWS });
    expect([code, notes(), ...[join(folder, 'sent'), into, join(folder, 'failed')].map(filesIn)]).toEqual([
      3,
      [],
      ['a.xml', 'large.bin'],
      ['a.xml', 'large.bin'],
      ['.reasons.jsonl', 'refused.zip'],
    ]);
  });

  test('standard input is sent', async () => {
    const { run, uploads } = await newPartner();
    await run(['send', '-', '--type', 't'], WINDOWS, 'a');
    expect(await uploads()).toMatchObject([{ sha256: sha256('a') }]);
  });

  test('a folder is locked', async () => {
    const { folder, run, env, bpId, publish } = await newPartner();
    const [args, id] = [['receive', '--into', folder], await publish('a')];
    const first = new Program('receive', [...COMMAND, ...args, '--follow', '--bp-id', bpId], {
      env: { ...env, ...WINDOWS },
    });
    await first.until(() => first.output.includes(id));
    expect(await run(args, WINDOWS)).toMatchObject({ code: 6, stderr: expect.stringContaining('Another process') });
  });
});

onLinux('an outbox whose sent/ is on another volume', () => {
  test('puts each file there once', async () => {
    const [{ folder, run, uploads }, elsewhere] = [await newPartner(), `/dev/shm/waypost-${randomUUID()}`];
    mkdirSync(elsewhere);
    atStop(() => rmSync(elsewhere, { recursive: true }));
    expect(statSync(elsewhere).dev).not.toBe(statSync(folder).dev);
    symlinkSync(elsewhere, join(folder, 'sent'));
    writeFiles(folder, { 'a.xml': 'a', 'b.xml': 'b' });
    const sendAll = () => run(['send', folder, '--type', 't', '--settle', '0']);
    expect([await sendAll(), await sendAll()]).toMatchObject([
      { code: 0, stderr: '' },
      { code: 0, stdout: '' },
    ]);
    expect([readdirSync(elsewhere), readFileSync(join(elsewhere, 'b.xml'), 'utf8'), (await uploads()).length]).toEqual([
      ['a.xml', 'b.xml'],
      'b',
      2,
    ]);
  });
});
