import { createHash } from 'node:crypto';
import type { Digests } from '../payloads/payload.js';
import { problem } from '../problems.js';

/**
 * Passes the body on, and then checks its SHA-512 and that an announced digest has come. SHA-256 needs no such pass,
 * since every payload is hashed with it anyway.
 */
export async function* checkedDigests(
  chunks: AsyncIterable<Buffer>,
  declared: () => Digests[],
  header = 'content-digest',
): AsyncGenerator<Buffer> {
  const hash = createHash('sha512');
  for await (const chunk of chunks) {
    hash.update(chunk);
    yield chunk;
  }
  const [digests, actual] = [declared(), hash.digest('hex')];
  if (digests.length === 0) throw problem('DIGEST_MISSING');
  if (digests.some((digest) => (digest['sha-512'] ?? actual) !== actual))
    throw problem('DIGEST_MISMATCH', `The sha-512 in header ${header} is not that of the body.`);
}
