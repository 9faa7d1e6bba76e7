import type { IncomingMessage } from 'node:http';
import { parseDictionary, type Dictionary } from 'structured-headers';
import { z } from 'zod';
import type { Digests } from '../../payloads/payload.js';

const DIGEST_BYTES = { 'sha-256': 32, 'sha-512': 64 };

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

/** Whether the request's `Trailer` header promises a digest after the body. */
export function announcesDigest({ headers: { trailer = '' } }: IncomingMessage): boolean {
  return /(^|,)\s*content-digest\s*(,|$)/i.test(trailer);
}

/** The digests of the header and of the trailer. Ask only after the body's last byte. */
export function declaredDigests(request: IncomingMessage, header: Digests | undefined): Digests[] {
  const trailer = request.headers['transfer-encoding'] && request.trailers['content-digest'];
  // A malformed trailer becomes an empty digest, so that the upload fails as a mismatch.
  if (trailer) return [header ?? {}, contentDigest.safeParse(trailer).data ?? { 'sha-256': '' }];
  return (header?.['sha-256'] ?? header?.['sha-512']) ? [header] : [];
}
