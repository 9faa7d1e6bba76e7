import type { FileHandle } from 'node:fs/promises';
import { Readable } from 'node:stream';
import { EXIT, Failure } from '../failure.js';
import type { NewProgress } from '../progress.js';
import { chunksOf, hashOf } from './files.js';

/** Bytes to send, which can be read again from any offset. */
export class Payload {
  private constructor(
    private readonly source: FileHandle | Uint8Array,
    readonly size: number,
    readonly sha256: Buffer,
    private readonly newProgress?: NewProgress,
  ) {}

  static async of(source: FileHandle | Uint8Array, newProgress?: NewProgress): Promise<Payload> {
    const { hash, size } = await hashOf(source);
    return new Payload(source, size, hash.digest(), newProgress);
  }

  /** For the headers `Content-Digest` and `Repr-Digest`. */
  get digest(): string {
    return `sha-256=:${this.sha256.toString('base64')}:`;
  }

  stream(start = 0, end = this.size): Readable {
    return Readable.from(this.chunks(start, end), { objectMode: false });
  }

  private async *chunks(start: number, end: number): AsyncGenerator<Uint8Array> {
    const progress = this.newProgress?.(this.size, start);
    let position = start;
    try {
      for await (const chunk of chunksOf(this.source, start)) {
        if (position + chunk.length > this.size) throw changed();
        const wanted = chunk.subarray(0, end - position);
        yield wanted;
        progress?.advance(wanted.length);
        position += wanted.length;
        if (position === end && end < this.size) return;
      }
    } finally {
      progress?.end();
    }
    if (position !== end) throw changed();
  }
}

const changed = (): Failure => new Failure(EXIT.local, 'FILE_CHANGED', 'The file changed while it was being sent.');
