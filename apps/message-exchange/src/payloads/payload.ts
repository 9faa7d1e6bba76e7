/** A payload is either `bytes`, which live in the message's row, or a `key` into a store. */
export interface Payload {
  size: number;
  /** In hexadecimal. */
  sha256: string;
  bytes: Buffer | null;
  /** `<store>:<name>`. */
  key: string | null;
}

/** The columns of a message row `m` that make a `Payload`. */
export const PAYLOAD_COLUMNS = `m.size::float8 AS size, encode(m.sha256, 'hex') AS sha256, m.payload AS bytes, m.payload_key AS key`;
