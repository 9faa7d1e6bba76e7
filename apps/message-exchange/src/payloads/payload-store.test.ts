import { randomBytes, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { createServer } from 'node:http';
import { Problem } from '@waypost/problems';
import { has, scratchFolder, startS3 } from '@waypost/testing';
import { FileStore } from './file-store.js';
import { S3Store } from './s3-store.js';

async function inFiles() {
  const folder = scratchFolder();
  return {
    store: new FileStore(folder),
    holds: async (name) => readdirSync(folder, { recursive: true }).some((path) => path.includes(name)),
  };
}

async function inS3() {
  const { settings, keys } = await startS3();
  return {
    store: new S3Store({ ...settings, prefix: 'p/', timeout: 20_000 }),
    holds: async (name) => (await keys(`p/${name}`)).includes(`p/${name}`),
  };
}

async function* chunksOf(payload, fault?) {
  for (let start = 0; start < payload.length; start += 60_001) yield payload.subarray(start, start + 60_001);
  if (fault) throw fault;
}

for (const [kind, open, available] of [
  ['files', inFiles, true],
  ['S3', inS3, has('the S3 store', 'minio')],
]) {
  (available ? describe : describe.skip)(`a store in ${kind}`, () => {
    let store, holds;
    beforeAll(async () => ({ store, holds } = await open()));

    async function read(name, start, end) {
      const chunks = [];
      await store.read(name, { start, end }, async (chunk) => void chunks.push(Buffer.from(chunk)));
      return Buffer.concat(chunks);
    }

    test.each([1, 524_288, 5 * 2 ** 20, 12_000_000])(
      'gives back %i bytes, whole and in part, until they are removed',
      async (size) => {
        const [name, payload] = [randomUUID(), randomBytes(size)];
        await store.write(name, chunksOf(payload));
        for (const [start, end] of [
          [0, size - 1],
          [size - 1, size - 1],
          [size >> 2, size >> 1],
        ]) {
          expect((await read(name, start, end)).equals(payload.subarray(start, end + 1))).toBe(true);
        }
        await expect(read(name, 0, size)).rejects.toMatchObject({ code: 'PAYLOAD_MISSING' });
        expect(await holds(name)).toBe(true);
        await store.remove(name);
        await store.remove(name);
        expect(await holds(name)).toBe(false);
      },
    );

    test.each([100, 12_000_000])(
      'passes on a fault after %i bytes, shows none of them, and removes what is left',
      async (size) => {
        const [name, fault] = [randomUUID(), new Problem(400, 'BROKEN', 'Broken.')];
        await expect(store.write(name, chunksOf(randomBytes(size), fault))).rejects.toBe(fault);
        await expect(read(name, 0, 0)).rejects.toMatchObject({ status: 503, code: 'PAYLOAD_MISSING' });
        await store.remove(name);
        expect(await holds(name)).toBe(false);
      },
    );

    test("passes on the reader's own fault", async () => {
      const [name, fault] = [randomUUID(), new Error('The client left.')];
      await store.write(name, chunksOf(randomBytes(2_000_000)));
      await expect(store.read(name, { start: 0, end: 1_999_999 }, () => Promise.reject(fault))).rejects.toBe(fault);
    });
  });
}

test('an S3 that stalls in the middle of an answer is an outage', async () => {
  const server = createServer((request, response) => {
    const isDownload = request.url.includes('GetObject');
    request.resume().on('end', () => response.writeHead(isDownload ? 500 : 200).write('<?xml version="1.0"?>'));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const store = new S3Store({
    endpoint: `http://127.0.0.1:${server.address().port}`,
    ...{ bucket: 'b', region: 'r', prefix: 'p/', accessKeyId: 'a', secretAccessKey: 's', timeout: 200 },
  });
  const results = await Promise.allSettled([
    store.write('a', chunksOf(Buffer.alloc(6_000_000))),
    store.read('a', { start: 0, end: 1 }, async () => undefined),
    store.remove('a'),
  ]);
  server.close();
  server.closeAllConnections();
  expect(results.map(({ reason }) => reason.code)).toEqual(Array(3).fill('STORAGE_UNAVAILABLE'));
});
