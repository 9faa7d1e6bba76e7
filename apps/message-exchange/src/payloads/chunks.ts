import { once } from 'node:events';
import { PassThrough } from 'node:stream';
import type { ChunkSink } from './payload-store.js';

/** Lets go of each chunk of `head` as it is passed on. */
export async function* prefixed(head: Buffer[], rest: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  for (let chunk = head.shift(); chunk; chunk = head.shift()) yield chunk;
  yield* rest;
}

/** Turns a read into a sink into chunks that are asked for. Ending the generator early ends the read. */
export async function* pulled(read: (sink: ChunkSink) => Promise<void>): AsyncGenerator<Buffer> {
  const [pipe, ended] = [new PassThrough({ objectMode: true, highWaterMark: 1 }), new AbortController()];
  // The store may fill its buffer again once the sink has resolved, so each chunk is copied.
  read(async (chunk) => {
    if (!pipe.write(Buffer.from(chunk))) await once(pipe, 'drain', { signal: ended.signal });
  }).then(
    () => pipe.end(),
    (error: unknown) => pipe.destroy(error instanceof Error ? error : new Error(String(error))),
  );
  try {
    yield* pipe as AsyncIterable<Buffer>;
  } finally {
    ended.abort();
  }
}
