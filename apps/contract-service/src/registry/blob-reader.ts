import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Blobs, TreeFile } from '@waypost/registry';
import { LRUCache } from 'lru-cache';
import type { Mirror } from './mirror.js';

const BATCH_BYTES = 32_000_000;

/** By hash, so it serves every registry and commit. */
const contents = new LRUCache<string, Buffer>({ maxSize: 32_000_000, sizeCalculation: ({ length }) => length + 200 });

/** Reads the blobs that are wanted at the same moment with one git process. */
export class BlobReader implements Blobs {
  private batch?: { blobs: string[]; bytes: number; read: Promise<Buffer[]> };

  constructor(private readonly mirror: Mirror) {}

  has({ blob }: TreeFile): boolean {
    return contents.has(blob);
  }

  async read({ blob, size }: TreeFile): Promise<Buffer> {
    const cached = contents.get(blob);
    if (cached) return cached;
    const batch = this.batch && this.batch.bytes < BATCH_BYTES ? this.batch : this.newBatch();
    if (!batch.blobs.includes(blob)) {
      batch.blobs.push(blob);
      batch.bytes += size;
    }
    const content = (await batch.read)[batch.blobs.indexOf(blob)];
    if (!content) throw new Error(`The blob ${blob} was not read.`);
    contents.set(blob, content);
    return content;
  }

  private newBatch(): NonNullable<BlobReader['batch']> {
    const blobs: string[] = [];
    const read = nextTurn().then(() => {
      if (this.batch?.blobs === blobs) this.batch = undefined;
      return this.mirror.readBlobs(blobs);
    });
    return (this.batch = { blobs, bytes: 0, read });
  }
}
