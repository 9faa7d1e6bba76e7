import { createHash, type Hash } from 'node:crypto';
import { open, type FileHandle } from 'node:fs/promises';
import { extname } from 'node:path';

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

/** From the start of the file, however often it has been read before. */
export async function* chunksOf(file: FileHandle | Uint8Array): AsyncGenerator<Uint8Array> {
  if (file instanceof Uint8Array) return yield* [file];
  for (let position = 0; ;) {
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

/** Makes the names in a folder durable. Windows has no call for that. */
export async function syncFolder(path: string): Promise<void> {
  if (process.platform === 'win32') return;
  const folder = await open(path);
  await folder.sync().finally(() => folder.close());
}
