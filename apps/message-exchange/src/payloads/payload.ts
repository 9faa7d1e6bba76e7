import type { ByteRange } from './payload-store.js';

/** A payload is either `bytes`, which live in the message's row, or a `key` into a store. */
export interface Payload {
  size: number;
  /** In hexadecimal. */
  sha256: string;
  bytes: Buffer | null;
  /** `<store>:<name>`. */
  key: string | null;
}

export const wholeOf = ({ size }: Payload): ByteRange => ({ start: 0, end: size - 1 });

/** What a sender declares about a payload, in hexadecimal. */
export type Digests = Partial<Record<'sha-256' | 'sha-512', string>>;
