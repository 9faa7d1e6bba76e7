import type { MigrationInterface, QueryRunner } from 'typeorm';

/** Each step is a transaction that locks one busy table, so that it cannot deadlock with a request. Each can be repeated. */
const STEPS = [
  'ALTER TABLE outbound_message ADD IF NOT EXISTS damaged boolean, ADD IF NOT EXISTS kept_until timestamptz, ADD IF NOT EXISTS copy_of uuid',
  'ALTER TABLE inbound_message ADD IF NOT EXISTS damaged boolean, ADD IF NOT EXISTS kept_until timestamptz',
  `ALTER TABLE audit_entry ADD IF NOT EXISTS until timestamptz, ADD IF NOT EXISTS copy_id uuid;
   CREATE UNIQUE INDEX IF NOT EXISTS audit_by_copy ON audit_entry (copy_id, message_id, bp_id) WHERE copy_id IS NOT NULL`,
  `CREATE TABLE IF NOT EXISTS resumable_upload (
     id uuid PRIMARY KEY,
     message_id uuid NOT NULL,
     expires_at timestamptz NOT NULL,
     size bigint NOT NULL,
     received bigint NOT NULL DEFAULT 0,
     parts integer NOT NULL DEFAULT 0,
     finished boolean NOT NULL DEFAULT false,
     bp_id text COLLATE "C" NOT NULL,
     declaration jsonb NOT NULL,
     UNIQUE (bp_id, message_id)
   );
   CREATE INDEX IF NOT EXISTS upload_by_expiry ON resumable_upload (expires_at);
   CREATE INDEX IF NOT EXISTS upload_unfinished ON resumable_upload (bp_id) WHERE NOT finished;

   CREATE TABLE IF NOT EXISTS upload_part (
     upload_id uuid REFERENCES resumable_upload ON DELETE CASCADE,
     until bigint,
     size bigint NOT NULL,
     sha256 text NOT NULL,
     key text NOT NULL,
     PRIMARY KEY (upload_id, until)
   );
   -- A part is a loose payload, so the sweep removes it in any case. This lets the sweep do so at once.
   CREATE OR REPLACE FUNCTION abandon_part() RETURNS trigger LANGUAGE plpgsql AS $$
   BEGIN
     UPDATE loose_payload SET abandoned = true, sweep_after = now() WHERE key = OLD.key;
     RETURN NULL;
   END $$;
   CREATE OR REPLACE TRIGGER abandon_part AFTER DELETE ON upload_part FOR EACH ROW EXECUTE FUNCTION abandon_part()`,
];

export class AddCopiesAndResumableUploads1798848000000 implements MigrationInterface {
  readonly name = 'AddCopiesAndResumableUploads1798848000000';
  readonly transaction = false;

  async up(runner: QueryRunner): Promise<void> {
    for (const step of STEPS) await runner.manager.transaction((manager) => manager.query(step));
  }

  down(): Promise<void> {
    return Promise.reject(new Error('Undoing this migration would delete the unfinished uploads.'));
  }
}
