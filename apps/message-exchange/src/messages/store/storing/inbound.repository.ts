import { Inject, Injectable } from '@nestjs/common';
import { Batcher } from '@waypost/concurrency';
import { Database, writeStatement } from '@waypost/database';
import { SETTINGS } from '@waypost/service';
import type { Payload } from '../../../payloads/payload.js';
import type { Settings } from '../../../settings.js';
import { DESCRIPTION, type NewMessage } from '../tables/message.entities.js';
import { tallyInserted } from '../tables/status-transition.js';
import { retentionOf, timeOf, type TimeByType } from '../tables/times-by-type.js';
import { CLAIM_PAYLOADS, insertBatch, insertParts, type Insert } from './insert-batch.js';

const { input, columns, values } = insertParts(DESCRIPTION);

/**
 * The feed is one mailbox: its row stays locked until the commit, so that its positions become visible in order.
 * Messages that wait for a scan (`$4`) take no position yet, but take the lock too, which rules out deadlock.
 */
const INSERT = writeStatement<
  [messages: string, bytes: Buffer, retention: TimeByType, scanned: boolean],
  { n: number }
>(
  'insert-inbound',
  `
  WITH ${input}, locked AS (
    UPDATE feed SET last_position = last_position + CASE WHEN $4 THEN 0 ELSE (SELECT count(*) FROM input) END WHERE id
    RETURNING last_position
  ), inserted AS (
    INSERT INTO inbound_message (bp_id, received_at, scan_status, scan_due_at, expires_at, feed_positions, ${columns})
    SELECT "bpId", clock_timestamp(),
      CASE WHEN $4 THEN 'SCAN_PENDING' ELSE 'NOT_SCANNED' END,
      CASE WHEN $4 THEN now() END,
      CASE WHEN NOT $4 THEN clock_timestamp() + ${timeOf('$3', '"messageType"')} END,
      CASE WHEN $4 THEN '{}' ELSE ARRAY[last_position + 1 - row_number() OVER (ORDER BY n DESC)] END,
      ${values}
    FROM input, locked
    ON CONFLICT (message_id) DO NOTHING
    RETURNING message_id, bp_id, message_type, scan_status, feed_positions, payload_key, size
  ), announced AS (
    INSERT INTO feed_entry (position, message_id, bp_id, message_type, scan_status)
    SELECT feed_positions[1], message_id, bp_id, message_type, scan_status FROM inserted WHERE NOT $4
  ), ${CLAIM_PAYLOADS}, ${tallyInserted('inbound', 'inserted')}
  SELECT n FROM input WHERE "messageId" IN (SELECT message_id FROM inserted)`,
);

@Injectable()
export class InboundRepository {
  private readonly inserts: Batcher<Insert<NewMessage>, boolean>;

  constructor(@Inject(SETTINGS) { messageexchange }: Settings, database: Database) {
    const [retention, { malwarescan }] = [retentionOf(messageexchange), messageexchange];
    const run = (messages: string, bytes: Buffer): Promise<{ n: number }[]> =>
      database.run(INSERT, messages, bytes, retention, malwarescan.enabled);
    this.inserts = database.batcher((batch) => insertBatch(batch, ({ messageId }) => messageId, run));
  }

  /** Whether the message is now stored, and announced or waiting for its scan. It is not if its id is taken. */
  insert(message: NewMessage, payload: Payload): Promise<boolean> {
    return this.inserts.submit({ message, payload });
  }
}
