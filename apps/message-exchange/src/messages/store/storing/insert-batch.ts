import type { Payload } from '../../../payloads/payload.js';
import { list, text, type Column } from '../tables/columns.js';
import { FILE, ID, SENDER, TRACE, type NewMessage } from '../tables/message.entities.js';

export interface Insert<Message> {
  message: Message;
  payload: Payload;
}

/**
 * The parts that both insert statements share. `input` has a row for each message of `$1`, with its bytes cut out of
 * `$2`. A payload in a store counts only while it is still loose, and its row is locked against the sweep.
 * `values` are those of `input` for `columns`.
 */
export function insertParts(
  description: Record<string, Column<unknown>>,
): Record<'input' | 'columns' | 'values', string> {
  const given = { ...ID, ...FILE, ...TRACE, ...SENDER, ...description };
  return {
    input: `
      given AS (
        SELECT * FROM json_to_recordset($1) AS given (
          n int, size bigint, sha256 text, key text, start int,
          ${list({ ...given, bpId: text }, (key, { type }) => `"${key}" ${type}`)})
      ), input AS (
        SELECT *, substring($2::bytea FROM start FOR CASE WHEN key IS NULL THEN size::int END) AS bytes FROM given
        WHERE key IS NULL OR EXISTS (SELECT FROM loose_payload l WHERE l.key = given.key AND NOT abandoned FOR UPDATE)
      )`,
    columns: `${list(given, (_, { name }) => name)}, size, sha256, payload_key, payload, status, tracked, download_started`,
    values: `${list(given, (key) => `"${key}"`)}, size, decode(sha256, 'hex'), key, bytes, 'WAITING', true, false`,
  };
}

/** Follows `inserted`: the messages now own their payloads. */
export const CLAIM_PAYLOADS = `
  claimed AS (
    DELETE FROM loose_payload WHERE key = ANY (ARRAY(SELECT payload_key FROM inserted WHERE payload_key IS NOT NULL))
  )`;

/**
 * Runs an insert statement, which returns the `n` of each message that it stored. Of messages with one identity only
 * the first is offered; the others then find it taken, as if they had come later.
 */
export async function insertBatch<Message extends NewMessage>(
  inserts: Insert<Message>[],
  identityOf: (message: Message) => string,
  run: (messages: string, bytes: Buffer) => Promise<{ n: number }[]>,
): Promise<boolean[]> {
  const seen = new Set<string>();
  const rows: object[] = [];
  const inline: Buffer[] = [];
  let start = 1;
  inserts.forEach(({ message, payload: { size, sha256, key, bytes } }, n) => {
    if (seen.has(identityOf(message))) return;
    seen.add(identityOf(message));
    rows.push({ n, size, sha256, key, start, ...message });
    if (bytes) inline.push(bytes);
    start += bytes?.length ?? 0;
  });
  const stored = new Set((await run(JSON.stringify(rows), Buffer.concat(inline))).map(({ n }) => n));
  return inserts.map((_, n) => stored.has(n));
}
