import { Inject, Injectable } from '@nestjs/common';
import { Database, statement } from '@waypost/database';
import { SETTINGS } from '@waypost/service';
import { PAYLOAD_COLUMNS, type Payload } from '../payloads/payload.js';
import type { Settings } from '../settings.js';
import { INBOUND_AVAILABLE, milliseconds } from './availability.js';
import { Batcher } from './batcher.js';
import { CLAIM_PAYLOADS, INPUT, INSERT_BATCHES, insertBatch, type Insert } from './insert-batch.js';
import type { InboundMessage, NewMessage, TakenId } from './message.js';

/**
 * The feed is one mailbox: its row stays locked until the commit, so that its positions become visible in order.
 * Messages that wait for a scan (`$4`) take no position yet, but take the lock too, which rules out deadlock.
 */
const INSERT = statement<{ n: number }>(`
  WITH ${INPUT}, locked AS (
    UPDATE feed SET last_position = last_position + CASE WHEN $4 THEN 0 ELSE (SELECT count(*) FROM input) END WHERE id
    RETURNING last_position
  ), inserted AS (
    INSERT INTO inbound_message (
      message_id, bp_id, received_at, scan_status, scan_due_at, expires_at, feed_positions, message_type, content_type,
      partner_topic, partner_external_reference, traceparent, size, sha256, payload_key, payload)
    SELECT "messageId", "bpId", clock_timestamp(),
      CASE WHEN $4 THEN 'SCAN_PENDING' ELSE 'NOT_SCANNED' END,
      CASE WHEN $4 THEN now() END,
      CASE WHEN NOT $4 THEN clock_timestamp() + ${milliseconds('$3')} END,
      CASE WHEN $4 THEN '{}' ELSE ARRAY[last_position + 1 - row_number() OVER (ORDER BY n DESC)] END,
      "messageType", "contentType", "partnerTopic", "partnerExternalReference", traceparent,
      size, decode(sha256, 'hex'), key, bytes
    FROM input, locked
    ON CONFLICT (message_id) DO NOTHING
    RETURNING message_id, bp_id, message_type, scan_status, feed_positions, payload_key
  ), announced AS (
    INSERT INTO feed_entry (position, message_id, bp_id, message_type, scan_status)
    SELECT feed_positions[1], message_id, bp_id, message_type, scan_status FROM inserted WHERE NOT $4
  ), ${CLAIM_PAYLOADS}
  SELECT n FROM input WHERE "messageId" IN (SELECT message_id FROM inserted)`);

const FIND = statement<InboundMessage & { available: boolean }>(`
  SELECT message_id AS "messageId", content_type AS "contentType", scan_status AS "scanStatus", ${PAYLOAD_COLUMNS},
    ${INBOUND_AVAILABLE} AS available
  FROM inbound_message m WHERE message_id = $1`);

const FIND_TAKEN = statement<TakenId>(`
  SELECT bp_id AS "bpId", size::float8, encode(sha256, 'hex') AS sha256, payload_key AS key, ${INBOUND_AVAILABLE} AS available
  FROM inbound_message m WHERE message_id = $1`);

@Injectable()
export class InboundRepository {
  private readonly inserts = new Batcher((batch: Insert<NewMessage>[]) => this.insertAll(batch), INSERT_BATCHES);

  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly database: Database,
  ) {}

  /** Whether the message is now stored, and announced or waiting for its scan. It is not if its id is taken. */
  insert(message: NewMessage, payload: Payload): Promise<boolean> {
    return this.inserts.submit({ message, payload });
  }

  async find(messageId: string): Promise<InboundMessage | undefined> {
    return (await this.database.run(FIND, [messageId])).find(({ available }) => available);
  }

  async findTaken(messageId: string): Promise<TakenId | undefined> {
    return (await this.database.run(FIND_TAKEN, [messageId]))[0];
  }

  private insertAll(batch: Insert<NewMessage>[]): Promise<boolean[]> {
    const { retention, malwarescan } = this.settings.messageexchange;
    return insertBatch(
      batch,
      ({ messageId }) => messageId,
      (messages, bytes) => this.database.run(INSERT, [messages, bytes, retention, malwarescan.enabled]),
    );
  }
}
