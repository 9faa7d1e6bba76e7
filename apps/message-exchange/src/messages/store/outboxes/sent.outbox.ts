import { readStatement, writeStatement, type Database, type Statement } from '@waypost/database';
import type { Backlog } from '../../../backlog-metrics.js';
import { backlogOf } from '../tables/backlog.js';
import { select, time, type RowOf } from '../tables/columns.js';
import { TABLES } from '../tables/directions.js';
import { DIGEST, ID, OUTBOUND_DESCRIPTION, TRACE } from '../tables/message.entities.js';
import { Outbox } from './outbox.js';

const SENT = { ...ID, ...OUTBOUND_DESCRIPTION, ...DIGEST, ...TRACE, sentAt: time };
export type SentRow = RowOf<typeof SENT> & { bpId: string; eventOrder: string; eventId: string };

/** A message is stored with an event id only if it gets a JSON event. Otherwise the id follows from the message. */
const EVENT_ID = `coalesce(event_id, left(encode(sha256(
  int8send(mailbox_id) || uuid_send(message_id) || timestamptz_send(sent_at)), 'hex'), 32)::uuid)`;

interface Statements {
  take: Statement<[limit: number], SentRow>;
  acknowledge: Statement<[marks: string[], eventIds: string[]], never>;
  backlog: Statement<[], Backlog>;
}

/** The column `mark` is drawn under the mailbox's lock, so within one mailbox it follows the positions. */
function statementsFor(name: string, mark: string): Statements {
  return {
    take: readStatement(
      `take-${name}`,
      `
      SELECT ${select(SENT)}, ${mark} AS "eventOrder", ${EVENT_ID} AS "eventId", ${TABLES.outbound.bpId} AS "bpId"
      FROM outbound_message m WHERE ${mark} IS NOT NULL ORDER BY ${mark} LIMIT $1`,
    ),
    // After a failover that lost the events, their marks may belong to other messages, so the ids must match too.
    // The rows are locked in the order in which downloads lock them.
    acknowledge: writeStatement(
      `acknowledge-${name}`,
      `
      WITH sent AS (
        SELECT mailbox_id, message_id FROM outbound_message WHERE ${mark} = ANY ($1) AND ${EVENT_ID} = ANY ($2)
        ORDER BY mailbox_id, message_id FOR UPDATE
      )
      UPDATE outbound_message m SET ${mark} = NULL FROM sent
      WHERE (m.mailbox_id, m.message_id) = (sent.mailbox_id, sent.message_id)`,
    ),
    backlog: backlogOf(name, `outbound_message WHERE ${mark} IS NOT NULL`, 'sent_at'),
  };
}

const STATEMENTS = {
  sent: statementsFor('sent-events', 'event_order'),
  sent_avro: statementsFor('sent-avro-events', 'avro_event_order'),
};

/** The outbound messages that are marked as having an event to send. */
export class SentOutbox extends Outbox<SentRow> {
  private readonly statements: Statements;

  constructor(event: keyof typeof STATEMENTS, database: Database) {
    super(event, database);
    this.statements = STATEMENTS[event];
  }

  take(limit: number): Promise<SentRow[]> {
    return this.database.run(this.statements.take, limit);
  }

  acknowledge(rows: SentRow[]): Promise<unknown> {
    return this.database.run(
      this.statements.acknowledge,
      rows.map((row) => row.eventOrder),
      rows.map((row) => row.eventId),
    );
  }

  async backlog(): Promise<Backlog | undefined> {
    return (await this.database.run(this.statements.backlog))[0];
  }
}
