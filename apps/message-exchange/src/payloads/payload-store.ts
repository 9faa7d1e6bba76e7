import type { Problem } from '@waypost/problems';
import { problem } from '../problems.js';

/** From the first byte to the last, both included. */
export interface ByteRange {
  start: number;
  end: number;
}

/** Takes one chunk, whose memory may be reused once the promise settles. */
export type ChunkSink = (chunk: Buffer) => Promise<void>;

/**
 * Where large payloads live. A fault of the store is a 503 problem; what the chunks or the sink throw passes through.
 */
export interface PayloadStore {
  /** The most memory that one write or one read holds. */
  readonly bufferBytes: { write: number; read: number };
  /** Resolves when the payload is durable. If it rejects, `remove` clears what is left. */
  write(name: string, chunks: AsyncIterable<Buffer>): Promise<void>;
  read(name: string, range: ByteRange, sink: ChunkSink): Promise<void>;
  /** Removes the payload, whole or partial, if there is one. */
  remove(name: string): Promise<void>;
}

export function storeProblem(
  code: 'STORAGE_UNAVAILABLE' | 'STORAGE_FULL' | 'PAYLOAD_MISSING',
  cause: unknown,
): Problem {
  return problem(code, undefined, { cause });
}
