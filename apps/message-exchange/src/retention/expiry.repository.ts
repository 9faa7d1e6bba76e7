import { Injectable } from '@nestjs/common';
import { Database, statement } from '@waypost/database';
import { INBOUND_EVENT_WAITS, milliseconds, OUTBOUND_EVENT_WAITS } from '../mailbox/availability.js';

const BATCH = 500;

const oldest = (table: string, condition: string): string => `
  ctid = ANY (ARRAY(SELECT ctid FROM ${table} m WHERE ${condition} ORDER BY expires_at LIMIT ${BATCH} FOR UPDATE SKIP LOCKED))`;

const EMPTIED =
  'swept = true, payload = NULL, partner_topic = NULL, partner_external_reference = NULL, traceparent = NULL';

/** The same commit that empties a row lists its payload for removal, so that a crash leaves no orphan. */
const LOOSEN_PAYLOADS = `
  loosened AS (
    INSERT INTO loose_payload (key, abandoned, sweep_after)
    SELECT payload_key, true, now() FROM swept WHERE payload_key IS NOT NULL
  )`;

const SWEEP_OUTBOUND = statement<{ count: number }>(`
  WITH swept AS (
    UPDATE outbound_message SET ${EMPTIED}, group_id = NULL, metadata = NULL, event_order = NULL
    WHERE ${oldest('outbound_message', `NOT swept AND expires_at <= now() AND NOT ${OUTBOUND_EVENT_WAITS}`)}
    RETURNING payload_key
  ), ${LOOSEN_PAYLOADS}
  SELECT count(*)::int FROM swept`);

const SWEEP_INBOUND = statement<{ count: number }>(`
  WITH swept AS (
    UPDATE inbound_message SET ${EMPTIED}
    WHERE ${oldest('inbound_message', `NOT swept AND expires_at <= now() AND NOT ${INBOUND_EVENT_WAITS}`)}
    RETURNING payload_key, feed_positions
  ), unlisted AS (
    DELETE FROM feed_entry WHERE position = ANY (ARRAY(SELECT unnest(feed_positions) FROM swept))
  ), ${LOOSEN_PAYLOADS}
  SELECT count(*)::int FROM swept`);

const FORGET_IDS = ['outbound_message', 'inbound_message'].map((table) =>
  statement<{ count: number }>(`
    WITH forgotten AS (DELETE FROM ${table} WHERE ${oldest(table, `swept AND expires_at <= now() - ${milliseconds('$1')}`)} RETURNING 1)
    SELECT count(*)::int FROM forgotten`),
);

@Injectable()
export class ExpiryRepository {
  constructor(private readonly database: Database) {}

  /**
   * Empties a batch of expired messages, leaving their ids as cursors, and deletes a batch of ids that are too old
   * even for that. Tells whether more may be waiting.
   */
  async sweep(cursorRetentionMs: number): Promise<boolean> {
    const results = [await this.database.run(SWEEP_OUTBOUND), await this.database.run(SWEEP_INBOUND)];
    for (const forget of FORGET_IDS) results.push(await this.database.run(forget, [cursorRetentionMs]));
    return results.flat().some(({ count }) => count === BATCH);
  }
}
