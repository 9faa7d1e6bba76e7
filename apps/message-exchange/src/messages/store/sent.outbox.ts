import { indexedStatement, type Database } from '@waypost/database';
import type { Backlog } from '../../backlog-metrics.js';
import { backlogOf } from './backlog.js';
import { select, time, type RowOf } from './columns.js';
import { DIGEST, ID, OUTBOUND_DESCRIPTION, TRACE } from './message.entities.js';
import { Outbox } from './outbox.js';

const SENT = { ...ID, ...OUTBOUND_DESCRIPTION, ...DIGEST, ...TRACE, sentAt: time };
export type SentRow = RowOf<typeof SENT> & { bpId: string; eventOrder: string; eventId: string };

/** A message is stored with an event id only if it gets a JSON event. Otherwise the id follows from the message. */
const EVENT_ID = `coalesce(event_id, left(encode(sha256(
  int8send(mailbox_id) || uuid_send(message_id) || timestamptz_send(sent_at)), 'hex'), 32)::uuid)`;

/** The outbound messages that are marked as having an event to send. */
export class SentOutbox extends Outbox<SentRow> {
  /** The mark. It is drawn under the mailbox's lock, so within one mailbox it follows the positions. */
  private readonly order: string;

  constructor(event: 'sent' | 'sent_avro', database: Database) {
    super(event, database);
    this.order = event === 'sent' ? 'event_order' : 'avro_event_order';
  }

  take(limit: number): Promise<SentRow[]> {
    const sql = indexedStatement<SentRow>(`
      SELECT ${select(SENT)}, ${this.order} AS "eventOrder", ${EVENT_ID} AS "eventId",
        (SELECT bp_id FROM mailbox WHERE id = mailbox_id) AS "bpId"
      FROM outbound_message m WHERE ${this.order} IS NOT NULL ORDER BY ${this.order} LIMIT $1`);
    return this.database.run(sql, [limit]);
  }

  /**
   * After a failover that lost the events, their marks may belong to other messages, so the ids must match too.
   * The rows are locked in the order in which downloads lock them.
   */
  acknowledge(rows: SentRow[]): Promise<unknown> {
    const sql = indexedStatement(`
      WITH sent AS (
        SELECT mailbox_id, message_id FROM outbound_message WHERE ${this.order} = ANY ($1) AND ${EVENT_ID} = ANY ($2)
        ORDER BY mailbox_id, message_id FOR UPDATE
      )
      UPDATE outbound_message m SET ${this.order} = NULL FROM sent
      WHERE (m.mailbox_id, m.message_id) = (sent.mailbox_id, sent.message_id)`);
    return this.database.run(sql, [rows.map((row) => row.eventOrder), rows.map((row) => row.eventId)]);
  }

  async backlog(): Promise<Backlog | undefined> {
    return (await this.database.run(backlogOf(`outbound_message WHERE ${this.order} IS NOT NULL`, 'sent_at')))[0];
  }
}
