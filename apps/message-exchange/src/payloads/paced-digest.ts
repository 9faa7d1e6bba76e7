import { createHash } from 'node:crypto';
import { CallerKey, takeTurn } from '@waypost/concurrency';

/** So much of a large payload is hashed in one turn of the event loop. */
const STEP_BYTES = 256 * 1024;

/** The SHA-256 and the size of some chunks. Its caller takes turns with others at hashing. */
export class PacedDigest {
  size = 0;
  private readonly hash = createHash('sha256');

  constructor(private readonly caller: CallerKey) {}

  async add(chunk: Buffer): Promise<void> {
    if ((this.size % STEP_BYTES) + chunk.length >= STEP_BYTES) await takeTurn(this.caller);
    this.hash.update(chunk);
    this.size += chunk.length;
  }

  hex(): string {
    return this.hash.digest('hex');
  }
}
