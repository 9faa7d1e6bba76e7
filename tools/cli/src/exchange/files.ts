import { createHash, type Hash } from 'node:crypto';
import { constants, open, rename, rm, writeFile, type FileHandle } from 'node:fs/promises';
import { extname } from 'node:path';
import { onceFree } from './held-files.js';

const CHUNK_BYTES = 1 << 18;

const MEDIA_TYPES = new Map([
  ['.xml', 'application/xml'],
  ['.json', 'application/json'],
  ['.pdf', 'application/pdf'],
  ['.csv', 'text/csv'],
  ['.txt', 'text/plain'],
  ['.zip', 'application/zip'],
]);

export function mediaTypeOf(path: string): string {
  return MEDIA_TYPES.get(extname(path).toLowerCase()) ?? 'application/octet-stream';
}

export function extensionOf(mediaType: string): string {
  return [...MEDIA_TYPES].find(([, known]) => known === mediaType)?.[0] ?? '.bin';
}

/** From `start`, however much of the file has been read before. */
export async function* chunksOf(file: FileHandle | Uint8Array, start = 0): AsyncGenerator<Uint8Array> {
  if (file instanceof Uint8Array) return yield* [file.subarray(start)];
  for (let position = start; ;) {
    const { buffer, bytesRead } = await file.read({ buffer: Buffer.allocUnsafe(CHUNK_BYTES), position });
    if (bytesRead === 0) return;
    position += bytesRead;
    yield buffer.subarray(0, bytesRead);
  }
}

export async function hashOf(file: FileHandle | Uint8Array): Promise<{ hash: Hash; size: number }> {
  const hash = createHash('sha256');
  let size = 0;
  for await (const chunk of chunksOf(file)) {
    hash.update(chunk);
    size += chunk.length;
  }
  return { hash, size };
}

/** Creates the file if need be. Windows can neither truncate nor lock a file that was opened for appending. */
export function openToChange(path: string): Promise<FileHandle> {
  return onceFree(() => open(path, constants.O_RDWR | constants.O_CREAT));
}

/** After a crash the file has its old content or the new, and never a part. */
export async function replaceFile(path: string, content: string): Promise<void> {
  await onceFree(() => writeFile(`${path}.new`, content, { flush: true }));
  await onceFree(() => rename(`${path}.new`, path));
}

export function remove(path: string): Promise<void> {
  return onceFree(() => rm(path, { force: true }));
}

/** Makes the names in a folder durable. Windows has no call for that. */
export async function syncFolder(path: string): Promise<void> {
  if (process.platform === 'win32') return;
  const folder = await open(path);
  await folder.sync().finally(() => folder.close());
}
