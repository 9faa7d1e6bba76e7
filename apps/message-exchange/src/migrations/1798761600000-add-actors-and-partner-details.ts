import { createIndexConcurrently } from '@waypost/database';
import type { MigrationInterface, QueryRunner } from 'typeorm';

const BATCH = 10_000;

const ACTORS = ['stored', 'downloaded', 'answered']
  .map((action) => `ADD IF NOT EXISTS ${action}_by text, ADD IF NOT EXISTS ${action}_by_name text`)
  .join(', ');

const typeOf = (change: string): string => `CASE ${change}.direction
  WHEN 'inbound' THEN (SELECT message_type FROM inbound_message m WHERE m.message_id = ${change}.message_id)
  ELSE (SELECT message_type FROM outbound_message m WHERE m.message_id = ${change}.message_id
    AND mailbox_id = (SELECT id FROM mailbox_name box WHERE box.bp_id = ${change}.bp_id)) END`;

/** Each step is a transaction that locks one busy table, so that it cannot deadlock with a request. Each can be repeated. */
const STEPS = [
  `ALTER TABLE outbound_message ${ACTORS}, ADD IF NOT EXISTS digest_confirmed boolean`,
  `ALTER TABLE inbound_message ${ACTORS}, ADD IF NOT EXISTS digest_confirmed boolean`,
  `ALTER TABLE partner ADD IF NOT EXISTS name text, ADD IF NOT EXISTS contact text,
     ADD IF NOT EXISTS message_types text[], ADD IF NOT EXISTS closed boolean NOT NULL DEFAULT false`,
  `ALTER TABLE audit_entry ADD IF NOT EXISTS name text, ADD IF NOT EXISTS message_types text[],
     ADD IF NOT EXISTS restored_by text, ADD IF NOT EXISTS logged boolean NOT NULL DEFAULT false`,
  // Teams follow the changes by type. The trigger gives one to those that the previous release records.
  `ALTER TABLE status_change ADD IF NOT EXISTS message_type text COLLATE "C";
   CREATE OR REPLACE FUNCTION type_change() RETURNS trigger LANGUAGE plpgsql AS $$
   BEGIN
     NEW.message_type := ${typeOf('NEW')};
     RETURN NEW;
   END $$;
   CREATE OR REPLACE TRIGGER type_change BEFORE INSERT ON status_change FOR EACH ROW
     WHEN (NEW.message_type IS NULL) EXECUTE FUNCTION type_change()`,
];

const TYPE_OLD_CHANGES = `
  WITH batch AS (SELECT position FROM status_change WHERE position > $1 ORDER BY position LIMIT ${BATCH}),
  typed AS (
    UPDATE status_change c SET message_type = ${typeOf('c')}
    WHERE position > $1 AND position <= (SELECT max(position) FROM batch) AND message_type IS NULL
  )
  SELECT max(position) AS last FROM batch HAVING count(*) = ${BATCH}`;

const INDEXES = {
  outbound_change_by_type: `status_change (message_type, position) WHERE direction = 'outbound'`,
  inbound_change_by_type: `status_change (message_type, position) WHERE direction = 'inbound'`,
  partner_with_any_rule:
    'partner (bp_id) WHERE suspended OR closed OR max_inbound_bytes IS NOT NULL OR message_types IS NOT NULL',
  audit_by_partner: 'audit_entry (bp_id, id)',
  audit_by_message: 'audit_entry (message_id, id) WHERE message_id IS NOT NULL',
  audit_to_log: 'audit_entry (id) WHERE NOT logged',
};

export class AddActorsAndPartnerDetails1798761600000 implements MigrationInterface {
  readonly name = 'AddActorsAndPartnerDetails1798761600000';
  readonly transaction = false;

  async up(runner: QueryRunner): Promise<void> {
    for (const step of STEPS) await runner.manager.transaction((manager) => manager.query(step));
    for (let after: string | undefined = '0'; after;) {
      const rows: { last: string }[] = await runner.manager.query(TYPE_OLD_CHANGES, [after]);
      after = rows[0]?.last;
    }
    for (const [name, definition] of Object.entries(INDEXES)) await createIndexConcurrently(runner, name, definition);
    await runner.query('DROP INDEX CONCURRENTLY IF EXISTS partner_with_rules');
  }

  down(): Promise<void> {
    return Promise.reject(new Error('Undoing this migration would delete who received each message.'));
  }
}
