import { Injectable } from '@nestjs/common';
import { Database, indexedStatement, type Statement } from '@waypost/database';
import type { Addressed, Moved } from './delivery.repository.js';
import { perDirection, TABLES, type Direction } from './directions.js';
import { isWaiting, transition } from './status-transition.js';

const UNTOUCHED = `${isWaiting()} AND NOT download_started`;

/**
 * Sweeps one message ahead of its time. It is one statement, so that the audit entry and the payload's place on the list
 * for removal are committed with it, and no lock is held while the database waits for this replica.
 */
function removal(direction: Direction, action: 'WITHDRAWN' | 'ERASED', condition: string): Statement<Moved> {
  const { name, ofPartner, available } = TABLES[direction];
  const set = `
    swept = true, payload = NULL, file_name = NULL, traceparent = NULL, expires_at = least(expires_at, now()),
    status = CASE WHEN ${UNTOUCHED} AND ${available} THEN 'WITHDRAWN' WHEN ${isWaiting()} THEN 'EXPIRED' ELSE status END,
    ${action === 'ERASED' ? 'erased_at = now(), reason = NULL,' : ''}
    ${direction === 'inbound' ? 'scan_due_at = NULL, scan_claim = NULL' : 'metadata = NULL'}`;
  const unlisted = `unlisted AS (DELETE FROM feed_entry WHERE position = ANY (ARRAY(SELECT unnest(feed_positions) FROM changed))),`;
  return indexedStatement(`
    WITH ${transition(direction, `${name} m WHERE ${ofPartner('$1')} AND message_id = $2 AND ${condition} FOR UPDATE OF m`, set)},
    ${direction === 'inbound' ? unlisted : ''}
    loosened AS (
      INSERT INTO loose_payload (key, abandoned, sweep_after)
      SELECT payload_key, true, now() FROM changed WHERE payload_key IS NOT NULL ON CONFLICT DO NOTHING
    ), unquoted AS (
      UPDATE status_change SET reason = NULL
      WHERE bp_id = $1 AND direction = '${direction}' AND message_id = $2 AND EXISTS (SELECT FROM changed WHERE status IN ('ACKNOWLEDGED', 'REJECTED'))
    ), audited AS (
      INSERT INTO audit_entry (action, subject, direction, bp_id, message_id)
      SELECT '${action}', $3, '${direction}', partner, message_id FROM changed
    )
    SELECT status FROM moved`);
}

const WITHDRAW = removal('outbound', 'WITHDRAWN', `${UNTOUCHED} AND ${TABLES.outbound.available}`);
const ERASE = perDirection((direction) => removal(direction, 'ERASED', 'erased_at IS NULL'));

@Injectable()
export class RemovalRepository {
  constructor(private readonly database: Database) {}

  /** Changes nothing once a download has begun or a receipt exists. */
  withdraw({ bpId, messageId }: Addressed, subject: string): Promise<Moved[]> {
    return this.database.run(WITHDRAW, [bpId, messageId, subject]);
  }

  erase(direction: Direction, { bpId, messageId }: Addressed, subject: string): Promise<Moved[]> {
    return this.database.run(ERASE[direction], [bpId, messageId, subject]);
  }
}
