import { createHash } from 'node:crypto';
import { parseDictionary, type Dictionary } from 'structured-headers';
import { z } from 'zod';
import { digestMismatch } from '../mailbox/intake.js';

const DIGEST_BYTES = { 'sha-256': 32, 'sha-512': 64 };

/** In hexadecimal. */
export type Digests = Partial<Record<keyof typeof DIGEST_BYTES, string>>;

/** RFC 9530. Other algorithms are passed over, as it allows. */
export const contentDigest = z.string().transform((header, context): Digests => {
  try {
    const members = parseDictionary(header.replace(/(^|,)\s*SHA-(?=\d+=)/gi, '$1sha-'));
    return { 'sha-256': digestIn(members, 'sha-256'), 'sha-512': digestIn(members, 'sha-512') };
  } catch {
    context.addIssue('must look like sha-256=:<Base64 of the digest>:');
    return z.NEVER;
  }
});

function digestIn(members: Dictionary, algorithm: keyof Digests): string | undefined {
  const member = members.get(algorithm);
  if (!member) return undefined;
  const value: unknown = member[0];
  if (!(value instanceof ArrayBuffer) || value.byteLength !== DIGEST_BYTES[algorithm]) throw new RangeError(algorithm);
  return Buffer.from(value).toString('hex');
}

/** SHA-256 needs no such pass, since every payload is hashed with it anyway. */
export async function* checkedSha512(chunks: AsyncIterable<Buffer>, expected: string): AsyncGenerator<Buffer> {
  const hash = createHash('sha512');
  for await (const chunk of chunks) {
    hash.update(chunk);
    yield chunk;
  }
  if (hash.digest('hex') !== expected) throw digestMismatch('sha-512');
}
