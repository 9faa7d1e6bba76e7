import { randomBytes, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { rmSync, truncateSync } from 'node:fs';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { eventually, has, openFilesOf, send, startProxy, startS3 } from '@waypost/testing';
import { gateway, newIds, outcome, partnerOf, payloadFiles, POLL, sha256, startExchange, V4 } from './exchange.js';

const exchange = await startExchange();
const partner = partnerOf(exchange);

describe.each([1000, 1_500_000])('a payload of %i bytes', (size) => {
  const [id, payload] = [randomUUID(), randomBytes(size)];
  const etag = `"${sha256(payload)}"`;
  beforeAll(() => partner.publish(id, payload, { headers: { 'content-type': 'text/html' } }));

  test('comes with its digest, and is never rendered as a page', async () => {
    expect((await partner.download(id)).headers).toMatchObject({
      etag,
      'repr-digest': `sha-256=:${sha256(payload, 'base64')}:`,
      'accept-ranges': 'bytes',
      'x-content-type-options': 'nosniff',
      'content-disposition': `attachment; filename=${id}.html`,
      'content-security-policy': expect.stringContaining('sandbox'),
    });
  });

  test.each([
    ['bytes=0-0', 0, 0],
    ['bytes=700-', 700, size - 1],
    ['bytes=-10', size - 10, size - 1],
    ['bytes=-99999999', 0, size - 1],
    ['bytes=5-99999999', 5, size - 1],
  ])('%s gives that part', async (range, start, end) => {
    const { status, headers, bytes } = await partner.download(id, { headers: { range, 'if-range': etag } });
    expect([status, headers['content-range']]).toEqual([206, `bytes ${start}-${end}/${size}`]);
    expect(sha256(bytes)).toBe(sha256(payload.subarray(start, end + 1)));
  });

  test.each([{ range: 'bytes=0-1,5-6' }, { range: 'lines=1-2' }, { range: 'bytes=5-', 'if-range': '"other"' }])(
    '%j gives all of it',
    async (headers) => {
      const { status, bytes } = await partner.download(id, { headers });
      expect([status, bytes.length]).toEqual([200, size]);
    },
  );

  test('a range beyond it, its own ETag and HEAD give no payload', async () => {
    const beyond = await partner.download(id, { headers: { range: `bytes=${size}-` } });
    expect([beyond.status, beyond.headers['content-range']]).toEqual([416, `bytes */${size}`]);
    expect((await partner.download(id, { headers: { 'if-none-match': `"x", W/${etag}` } })).status).toBe(304);
    const head = await partner.download(id, { method: 'HEAD' });
    expect([head.status, head.headers['content-length'], head.bytes.length]).toEqual([200, `${size}`, 0]);
  });
});

test('a payload file that is cut short or gone is an outage, not a missing message', async () => {
  const [id, before] = [randomUUID(), payloadFiles(exchange)];
  await partner.publish(id, randomBytes(100_000));
  const [file] = payloadFiles(exchange).filter((path) => !before.includes(path));
  for (const damage of [() => truncateSync(file, 10), () => rmSync(file)]) {
    damage();
    const answer = await partner.download(id);
    expect([outcome(answer), answer.headers['message-id']]).toEqual(['503 PAYLOAD_MISSING', id]);
  }
});

async function breakOffDownloads(client) {
  const id = randomUUID();
  await client.publish(id, randomBytes(30_000_000));
  for (let round = 0; round < 60; round++) {
    const { request, answer } = client.beginDownload(id);
    answer.catch(() => undefined);
    request.end();
    await once(request, round % 2 ? 'response' : 'finish');
    request.destroy();
  }
  expect((await client.download(id)).bytes).toHaveLength(30_000_000);
}

function rawGet({ bpId }, path, more = '') {
  const authorization = gateway.bearer({ bproles: { [bpId]: [POLL] } });
  return `GET ${path} HTTP/1.1\r\nhost: a\r\naccept: */*\r\nbp-id: ${bpId}\r\nauthorization: ${authorization}\r\n${more}\r\n`;
}

const onLinux = process.platform === 'linux' ? test : test.skip;

onLinux('downloads that the client breaks off leave no file or socket open', async () => {
  const before = openFilesOf(exchange.program.pid).length;
  await breakOffDownloads(partner);
  await eventually('all is closed', () => !openFilesOf(exchange.program.pid).some((path) => path.includes('payloads')));
  expect(openFilesOf(exchange.program.pid).length).toBeLessThan(before + 15);
  expect(exchange.program.output).not.toMatch(/garbage collection|"level":"error"/);
});

onLinux('pipelined downloads count against their partner, and end with a client that reads nothing', async () => {
  const strict = await startExchange({ '.limits.max-downloads-per-partner': 5, 'limits.body-idle-timeout': '3s' });
  const [client, id] = [partnerOf(strict), randomUUID()];
  await client.publish(id, randomBytes(30_000_000));
  const openPayloads = () => openFilesOf(strict.program.pid).filter((path) => path.includes('payloads')).length;
  const socket = connect(new URL(strict.url).port, '127.0.0.1').on('error', () => undefined);
  socket.pause().write(rawGet(client, `${V4}/${id}`).repeat(5));
  await eventually('all are under way', () => openPayloads() === 5);
  expect(outcome(await client.download(id))).toBe('429 TOO_MANY_DOWNLOADS');
  await eventually('all are given up', () => openPayloads() === 0);
  socket.destroy();
});

onLinux('a client that reads slowly but steadily is not taken for an idle one', async () => {
  const strict = await startExchange({ 'limits.body-idle-timeout': '1s' });
  const [client, id] = [partnerOf(strict), randomUUID()];
  await client.publish(id, Buffer.alloc(20_000_000));
  const socket = connect(new URL(strict.url).port, '127.0.0.1');
  socket.write(rawGet(client, `${V4}/${id}`, 'connection: close\r\n'));
  let received = 0;
  for await (const chunk of socket) {
    // At this pace, a third of the operating system's send queue takes several idle times.
    if ((received += chunk.length) < 1_600_000) await sleep(chunk.length / 500);
  }
  expect(received).toBeGreaterThan(20_000_000);
});

test('a poll may wait longer than the idle limit, on the connection that a download has just used', async () => {
  const strict = await startExchange({ 'limits.body-idle-timeout': '1s' });
  const [client, id] = [partnerOf(strict), randomUUID()];
  await client.publish(id, Buffer.alloc(100_000));
  const socket = connect(new URL(strict.url).port, '127.0.0.1');
  socket.write(
    rawGet(client, `${V4}/${id}`) + rawGet(client, `${V4}/${id}/next`, 'prefer: wait=2\r\nconnection: close\r\n'),
  );
  expect((await text(socket)).match(/HTTP\/1.1 \d+/g)).toEqual(['HTTP/1.1 200', 'HTTP/1.1 404']);
});

test('a client that hangs up after the last byte has not left early', async () => {
  const own = await startExchange();
  const [client, id] = [partnerOf(own), randomUUID()];
  await client.publish(id, Buffer.alloc(100_000, 1).fill(0, 99_999));
  for (let round = 0; round < 50; round++) {
    const socket = connect(new URL(own.url).port, '127.0.0.1');
    socket.write(rawGet(client, `${V4}/${id}`));
    for await (const chunk of socket) if (chunk.at(-1) === 0) break;
  }
  expect((await send(`${own.url}/metrics`)).text).not.toContain('status="499"');
});

test('next does not take a new message with the same content for the last one', async () => {
  const [first, second] = newIds(2);
  for (const id of [first, second]) await partner.publish(id, 'same');
  expect((await partner.next(first, { headers: { 'if-none-match': `"${sha256('same')}"` } })).text).toBe('same');
});

(has('S3', 'minio') ? describe : describe.skip)('with S3 switched on', () => {
  let s3, proxy, withS3, client;
  beforeAll(async () => {
    s3 = await startS3();
    proxy = await startProxy(s3.settings.endpoint);
    withS3 = await startExchange({
      ...exchange.shared,
      '.storage.s3': { ...s3.settings, endpoint: proxy.url, timeout: '2s' },
    });
    client = partnerOf(withS3, partner.bpId);
  });

  test('new payloads go to the bucket, and those in files stay readable', async () => {
    const [[old, fresh], payload] = [newIds(2), randomBytes(200_000)];
    await partner.publish(old, payload);
    const files = payloadFiles(exchange);
    await client.publish(fresh, payload);
    for (const id of [old, fresh]) expect(sha256((await client.download(id)).bytes)).toBe(sha256(payload));
    expect([payloadFiles(exchange), (await s3.keys()).length]).toEqual([files, 1]);
    expect(outcome(await partner.download(fresh))).toBe('503 STORAGE_UNAVAILABLE');
  });

  test('downloads that the client breaks off leave no connection to it open', async () => {
    await breakOffDownloads(client);
    await expect(eventually('the connections are closed', () => proxy.connections() < 10, 10)).resolves.toBe(true);
  });

  test('while it hangs, large payloads get 503 and small ones pass, and it recovers', async () => {
    const [[stored, late, small], payload] = [newIds(3), randomBytes(200_000)];
    await client.publish(stored, payload);
    s3.program.signal('SIGSTOP');
    const answers = await Promise.all([
      client.download(stored),
      client.publish(late, payload),
      client.publish(small, 'a'),
    ]);
    s3.program.signal('SIGCONT');
    expect(answers.map(outcome)).toEqual(['503 STORAGE_UNAVAILABLE', '503 STORAGE_UNAVAILABLE', '201']);
    expect([(await client.publish(late, payload)).status, (await client.download(late)).bytes.length]).toEqual([
      201, 200_000,
    ]);
  });
});
