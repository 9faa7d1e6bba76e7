import { Inject, Injectable } from '@nestjs/common';
import { Database, statement } from '@waypost/database';
import { SETTINGS } from '@waypost/service';
import { PAYLOAD_COLUMNS, type Payload } from '../payloads/payload.js';
import type { Settings } from '../settings.js';
import { milliseconds, OUTBOUND_AVAILABLE } from './availability.js';
import { Batcher } from './batcher.js';
import { CLAIM_PAYLOADS, INPUT, INSERT_BATCHES, insertBatch, type Insert } from './insert-batch.js';
import type { NewOutboundMessage, OutboundMessage, TakenId } from './message.js';
import { LISTED_COLUMNS } from './poll.repository.js';

/**
 * Raising `last_position` locks the mailbox until the commit, so positions become visible in their order and a cursor
 * cannot pass one that is still to come. Mailboxes are locked in the order of their names, which rules out deadlock.
 * It is one statement, so no lock is ever held while the database waits for a replica.
 */
const INSERT = statement<{ n: number }>(`
  WITH ${INPUT}, locked AS (
    INSERT INTO mailbox (bp_id, last_position)
    SELECT "bpId", count(*) FROM input GROUP BY "bpId" ORDER BY "bpId"
    ON CONFLICT (bp_id) DO UPDATE SET last_position = mailbox.last_position + excluded.last_position
    RETURNING id, bp_id, last_position
  ), placed AS (
    SELECT input.*, id, last_position + 1 - row_number() OVER (PARTITION BY id ORDER BY n DESC) AS position
    FROM input JOIN locked ON bp_id = "bpId" ORDER BY n
  ), inserted AS (
    INSERT INTO outbound_message (
      mailbox_id, message_id, position, sent_at, expires_at, event_order, event_id, message_type, content_type,
      topic_name, group_id, partner_topic, partner_external_reference, metadata, traceparent,
      size, sha256, payload_key, payload)
    SELECT id, "messageId", position, clock_timestamp(), clock_timestamp() + ${milliseconds('$3')},
      CASE WHEN configured THEN nextval('outbound_event_order') END, CASE WHEN configured THEN gen_random_uuid() END,
      "messageType", "contentType", "topicName", "groupId", "partnerTopic", "partnerExternalReference", metadata,
      traceparent, size, decode(sha256, 'hex'), key, bytes
    FROM (SELECT *, (SELECT configured FROM relay WHERE event = 'sent') FROM placed) placed
    ON CONFLICT (mailbox_id, message_id) DO NOTHING
    RETURNING mailbox_id, position, payload_key
  ), ${CLAIM_PAYLOADS}
  SELECT n FROM placed WHERE (id, position) IN (SELECT mailbox_id, position FROM inserted)`);

const BY_ID = `FROM outbound_message m WHERE mailbox_id = (SELECT id FROM mailbox WHERE bp_id = $1) AND message_id = $2`;

const FIND = statement<OutboundMessage & { available: boolean }>(
  `SELECT ${LISTED_COLUMNS}, ${PAYLOAD_COLUMNS}, ${OUTBOUND_AVAILABLE} AS available ${BY_ID}`,
);

const FIND_TAKEN = statement<TakenId>(`
  SELECT $1::text AS "bpId", size::float8, encode(sha256, 'hex') AS sha256, payload_key AS key, ${OUTBOUND_AVAILABLE} AS available
  ${BY_ID}`);

@Injectable()
export class OutboundRepository {
  private readonly inserts = new Batcher(
    (batch: Insert<NewOutboundMessage>[]) => this.insertAll(batch),
    INSERT_BATCHES,
  );

  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly database: Database,
  ) {}

  /** Whether the message is now stored and listed. It is not if its id is taken. */
  insert(message: NewOutboundMessage, payload: Payload): Promise<boolean> {
    return this.inserts.submit({ message, payload });
  }

  async find(bpId: string, messageId: string): Promise<OutboundMessage | undefined> {
    return (await this.database.run(FIND, [bpId, messageId])).find(({ available }) => available);
  }

  async findTaken(bpId: string, messageId: string): Promise<TakenId | undefined> {
    return (await this.database.run(FIND_TAKEN, [bpId, messageId]))[0];
  }

  private insertAll(batch: Insert<NewOutboundMessage>[]): Promise<boolean[]> {
    const { retention } = this.settings.messageexchange;
    return insertBatch(
      batch,
      ({ messageId, bpId }) => messageId + bpId,
      (messages, bytes) => this.database.run(INSERT, [messages, bytes, retention]),
    );
  }
}
