import { createIndexConcurrently } from '@waypost/database';
import type { MigrationInterface, QueryRunner } from 'typeorm';

const BATCH = 5000;
const NIL = '00000000-0000-0000-0000-000000000000';

const DIRECTIONS = [
  {
    direction: 'outbound',
    owner: 'mailbox_id',
    storedAt: 'sent_at',
    filter: 'topic_name',
    key: ['mailbox_id', 'message_id'],
    start: ['0', NIL],
    ownerOfChange: '(SELECT id FROM mailbox_name WHERE bp_id = c.bp_id)',
  },
  {
    direction: 'inbound',
    owner: 'bp_id',
    storedAt: 'received_at',
    filter: 'scan_status',
    key: ['message_id'],
    start: [NIL],
    ownerOfChange: 'c.bp_id',
  },
];

/** A batch and the previous release's sweep can each wait for an entry of the other. The batch is then repeated. */
async function fillFrom(runner: QueryRunner, fill: string, from: string[]): Promise<{ last: string[] }[]> {
  try {
    return await runner.manager.query<{ last: string[] }[]>(fill, from);
  } catch (error) {
    if (error instanceof Error && 'code' in error && error.code === '40P01') return fillFrom(runner, fill, from);
    throw error;
  }
}

/** Lists the messages that were stored before the triggers existed. It locks none of them. */
export class FillTablesByStatus1798675200001 implements MigrationInterface {
  readonly name = 'FillTablesByStatus1798675200001';
  readonly transaction = false;

  async up(runner: QueryRunner): Promise<void> {
    await createIndexConcurrently(runner, 'change_with_reason', 'status_change (message_id) WHERE reason IS NOT NULL');
    for (const { direction, owner, storedAt, filter, key, start, ownerOfChange } of DIRECTIONS) {
      const [messages, table] = [`${direction}_message`, `${direction}_status`];
      // Each batch starts with the last row of the one before, and the last batch has no other.
      const fill = `
        WITH batch AS (
          SELECT ${storedAt}, CASE WHEN swept THEN expires_at END, NULL::timestamptz, message_id, ${owner}, status, message_type, ${filter}
          FROM ${messages}
          WHERE (${key.join()}) >= (${key.map((_, at) => `$${at + 1}`).join()}) ORDER BY ${key.join()} LIMIT ${BATCH}
        ), listed AS (
          INSERT INTO ${table} SELECT * FROM batch WHERE status <> 'FORGOTTEN' ON CONFLICT DO NOTHING
        )
        SELECT ARRAY[${key.join('::text, ')}::text] AS last FROM batch ORDER BY ${key.join()} OFFSET ${BATCH - 1}`;
      for (let from: string[] | undefined = start; from;) {
        const rows: { last: string[] }[] = await fillFrom(runner, fill, from);
        from = rows[0]?.last;
      }

      const indexes = {
        by_partner: `(${owner}, status, stored_at, message_id)`,
        to_report: `(ended_at) WHERE ended_at IS NOT NULL AND status IN ('WAITING', 'OVERDUE')`,
        to_answer: '(receipt_due_at) WHERE receipt_due_at IS NOT NULL',
        to_forget: '(ended_at) WHERE ended_at IS NOT NULL',
      };
      for (const [name, definition] of Object.entries(indexes))
        await createIndexConcurrently(runner, `${table}_${name}`, `${table} ${definition}`);

      // A message may have changed while its batch was read. The index builds have waited for every such change to commit.
      await runner.query(`ANALYZE ${table}`);
      await runner.query(`
        DELETE FROM ${table} s WHERE NOT EXISTS (
          SELECT FROM ${messages} m WHERE (m.${owner}, m.message_id, m.status) = (s.${owner}, s.message_id, s.status))`);
      // An erasure that raced a receipt may have left the reason in the feed of changes.
      await runner.query(`
        UPDATE status_change c SET reason = NULL FROM audit_entry erasure
        WHERE erasure.action = 'ERASED' AND erasure.direction = '${direction}' AND c.reason IS NOT NULL
          AND (c.direction, c.bp_id, c.message_id) = (erasure.direction, erasure.bp_id, erasure.message_id)
          AND EXISTS (SELECT FROM ${messages} m WHERE m.message_id = c.message_id AND m.${owner} = ${ownerOfChange} AND erased_at IS NOT NULL)`);
    }
  }

  down(): Promise<void> {
    return Promise.reject(new Error('Searches cannot do without these tables.'));
  }
}
