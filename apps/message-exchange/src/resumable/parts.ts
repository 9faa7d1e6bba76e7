import { Problem } from '@waypost/problems';

/** A part ends at this size, or once it has its least size and has taken this long. A crash loses one part at most. */
const USUAL_BYTES = 16 * 1024 * 1024;
const LEAST_BYTES = 256 * 1024;
const LONGEST_MS = 2000;
/** The parts of a very large upload are larger, so that one request never makes more than this many. */
const MOST_OF_ONE_REQUEST = 2000;

/** Cuts a request's body into parts. What came before a broken or silent connection is a part too. */
export class Parts {
  /** Why the body has ended early. */
  breakage?: Problem;
  private next?: Buffer;
  private readonly leastBytes: number;

  constructor(
    private readonly body: AsyncGenerator<Buffer>,
    uploadSize: number,
  ) {
    this.leastBytes = Math.max(LEAST_BYTES, uploadSize / MOST_OF_ONE_REQUEST);
  }

  async hasMore(): Promise<boolean> {
    if (this.next || this.breakage) return this.next !== undefined;
    try {
      const read = await this.body.next();
      if (!read.done) this.next = read.value;
    } catch (error) {
      if (!(error instanceof Problem && ['BODY_INCOMPLETE', 'REQUEST_TIMEOUT'].includes(error.code))) throw error;
      this.breakage = error;
    }
    return this.next !== undefined;
  }

  /** The chunks of the next part. */
  async *take(): AsyncGenerator<Buffer> {
    const due = performance.now() + LONGEST_MS;
    for (let size = 0; size < this.leastBytes || (size < USUAL_BYTES && performance.now() < due);) {
      const chunk = (await this.hasMore()) && this.next;
      if (!chunk) return;
      this.next = undefined;
      size += chunk.length;
      yield chunk;
    }
  }
}

/** The bytes of the parts, each byte once. Parts overlap where a client resumed while its broken request was still being stored. */
export async function* joined<Part extends { until: number; size: number }>(
  parts: Part[],
  chunksOf: (part: Part) => AsyncIterable<Buffer>,
): AsyncGenerator<Buffer> {
  let given = 0;
  for (const part of parts) {
    let at = part.until - part.size;
    for await (const chunk of chunksOf(part)) {
      if (at + chunk.length > given) yield chunk.subarray(given - at);
      at += chunk.length;
      given = Math.max(given, at);
    }
  }
}
