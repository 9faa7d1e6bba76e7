import { createHash, type Hash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { extname } from 'node:path';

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

export async function hashOf(path: string): Promise<{ hash: Hash; size: number }> {
  const hash = createHash('sha256');
  let size = 0;
  for await (const chunk of createReadStream(path, { highWaterMark: 1 << 20 }) as AsyncIterable<Buffer>) {
    hash.update(chunk);
    size += chunk.length;
  }
  return { hash, size };
}
