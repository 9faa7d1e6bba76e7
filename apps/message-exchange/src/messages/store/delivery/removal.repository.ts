import { Injectable } from '@nestjs/common';
import { Database, writeStatement, type Statement } from '@waypost/database';
import { ofPartner, perDirection, TABLES, type Actor, type Addressed, type Direction } from '../tables/directions.js';
import { changesStatus, statusAfter, transition, type Moved } from '../tables/status-transition.js';

type Removal = Statement<
  [bpId: string, messageId: string, subject: string | undefined, name: string | undefined],
  Moved
>;

/**
 * Sweeps one message ahead of its time. It is one statement, so that the audit entry and the payload's place on the list
 * for removal are committed with it, and no lock is held while the database waits for this replica. A trigger takes an
 * erased message's reason out of the feed of changes.
 */
function removal(direction: Direction, event: 'withdraw' | 'erase', condition: string): Removal {
  const [{ name }, action] = [TABLES[direction], event === 'erase' ? 'ERASED' : 'WITHDRAWN'];
  const set = `
    swept = true, payload = NULL, file_name = NULL, traceparent = NULL, expires_at = least(expires_at, now()),
    status = ${statusAfter(direction, event)},
    ${action === 'ERASED' ? 'erased_at = now(), reason = NULL,' : ''}
    ${direction === 'inbound' ? 'scan_due_at = NULL, scan_claim = NULL' : 'metadata = NULL'}`;
  const unlisted = `unlisted AS (DELETE FROM feed_entry WHERE position = ANY (ARRAY(SELECT unnest(feed_positions) FROM changed))),
    unresumable AS (DELETE FROM resumable_upload WHERE bp_id = $1 AND message_id = $2 AND EXISTS (SELECT FROM changed)),`;
  return writeStatement(
    `${event}-${direction}`,
    `
    WITH ${transition(direction, `${name} m WHERE ${ofPartner(direction, '$1')} AND message_id = $2 AND ${condition} FOR UPDATE OF m`, set)},
    ${direction === 'inbound' ? unlisted : ''}
    loosened AS (
      INSERT INTO loose_payload (key, abandoned, sweep_after)
      SELECT payload_key, true, now() FROM changed WHERE payload_key IS NOT NULL ON CONFLICT DO NOTHING
    ), audited AS (
      INSERT INTO audit_entry (action, subject, name, direction, bp_id, message_id)
      SELECT '${action}', $3, $4, '${direction}', partner, message_id FROM changed WHERE $3::text IS NOT NULL
    )
    SELECT status FROM moved`,
  );
}

const WITHDRAW = removal('outbound', 'withdraw', changesStatus('outbound', 'withdraw'));
const ERASE = perDirection((direction) => removal(direction, 'erase', 'erased_at IS NULL'));

/** Without an actor, the caller writes the audit entry. */
@Injectable()
export class RemovalRepository {
  constructor(private readonly database: Database) {}

  /** Changes nothing once a download has begun or a receipt exists. */
  withdraw({ bpId, messageId }: Addressed, actor?: Actor): Promise<Moved[]> {
    return this.database.run(WITHDRAW, bpId, messageId, actor?.subject, actor?.name);
  }

  erase(direction: Direction, { bpId, messageId }: Addressed, actor?: Actor): Promise<Moved[]> {
    return this.database.run(ERASE[direction], bpId, messageId, actor?.subject, actor?.name);
  }
}
