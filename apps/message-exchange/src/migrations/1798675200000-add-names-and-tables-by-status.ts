import type { MigrationInterface, QueryRunner } from 'typeorm';

/** Counters get a new row version with every commit. Reads take what never changes from tables of its own. */
const NAMES = `
  CREATE TABLE IF NOT EXISTS feed_name AS SELECT 'feed' AS feed, name FROM feed UNION ALL SELECT 'status_feed', name FROM status_feed;
  CREATE UNIQUE INDEX IF NOT EXISTS feed_name_by_feed ON feed_name (feed);

  CREATE TABLE IF NOT EXISTS mailbox_name (bp_id text COLLATE "C" PRIMARY KEY, id bigint NOT NULL UNIQUE);
  CREATE OR REPLACE FUNCTION name_mailbox() RETURNS trigger LANGUAGE plpgsql AS $$
  BEGIN
    INSERT INTO mailbox_name VALUES (NEW.bp_id, NEW.id);
    RETURN NULL;
  END $$;
  CREATE OR REPLACE TRIGGER name_mailbox AFTER INSERT ON mailbox FOR EACH ROW EXECUTE FUNCTION name_mailbox();
  INSERT INTO mailbox_name SELECT bp_id, id FROM mailbox ON CONFLICT DO NOTHING`;

/** A trigger sees what was committed while the erasure waited for the message's row, which its own statement cannot. */
const UNQUOTE = `
  CREATE OR REPLACE FUNCTION unquote_erased() RETURNS trigger LANGUAGE plpgsql AS $$
  BEGIN
    UPDATE status_change SET reason = NULL
    WHERE message_id = NEW.message_id AND reason IS NOT NULL AND direction = TG_ARGV[0] AND bp_id = coalesce(
      to_jsonb(NEW) ->> 'bp_id', (SELECT bp_id FROM mailbox_name WHERE id = (to_jsonb(NEW) ->> 'mailbox_id')::bigint));
    RETURN NULL;
  END $$`;

/**
 * PostgreSQL rewrites every index entry of a row when an indexed column changes, or when its page is full. So the status
 * is indexed in a narrow table, and the messages' pages keep room for a second version of each row. Triggers keep that
 * table, whichever release writes the message. It also has the columns that searches filter by without an index.
 */
function tableByStatus(direction: string, owner: string, ownerType: string, storedAt: string, filter: string): string {
  const [messages, table] = [`${direction}_message`, `${direction}_status`];
  const ended = (row: string): string => `CASE WHEN ${row}.swept THEN ${row}.expires_at END`;
  const due = (row: string): string =>
    `CASE WHEN ${row}.status = 'DOWNLOADED' AND ${row}.erased_at IS NULL THEN ${row}.receipt_due_at END`;
  const entry = (row: string): string =>
    `${row}.${storedAt}, ${ended(row)}, ${due(row)}, ${row}.message_id, ${row}.${owner}, ${row}.status, ${row}.message_type, ${row}.${filter}`;
  const columns = `stored_at, ended_at, receipt_due_at, message_id, ${owner}, status, message_type, ${filter}`;
  const isOld = `(status, stored_at, message_id, ${owner}) = (OLD.status, OLD.${storedAt}, OLD.message_id, OLD.${owner})`;
  return `
    CREATE TABLE IF NOT EXISTS ${table} (
      stored_at timestamptz,
      ended_at timestamptz,
      receipt_due_at timestamptz,
      message_id uuid,
      ${owner} ${ownerType},
      status text COLLATE "C",
      message_type text COLLATE "C" NOT NULL,
      ${filter} text COLLATE "C" NOT NULL,
      PRIMARY KEY (status, stored_at, message_id, ${owner})
    );

    CREATE OR REPLACE FUNCTION list_${messages}s() RETURNS trigger LANGUAGE plpgsql AS $$
    BEGIN
      INSERT INTO ${table} SELECT ${entry('added')} FROM added;
      RETURN NULL;
    END $$;

    CREATE OR REPLACE FUNCTION relist_${messages}() RETURNS trigger LANGUAGE plpgsql AS $$
    BEGIN
      IF TG_OP = 'DELETE' OR NEW.status = 'FORGOTTEN' THEN
        DELETE FROM ${table} WHERE ${isOld};
      ELSE
        UPDATE ${table} SET (${columns}) = (${entry('NEW')}) WHERE ${isOld};
        -- The next migration lists the messages from before this trigger, and may not have got to this one.
        IF NOT FOUND THEN
          INSERT INTO ${table} VALUES (${entry('NEW')})
          ON CONFLICT (status, stored_at, message_id, ${owner}) DO UPDATE SET ended_at = excluded.ended_at, ${filter} = excluded.${filter};
        END IF;
      END IF;
      RETURN NULL;
    END $$;

    ALTER TABLE ${messages} ADD IF NOT EXISTS asked_bytes bigint, ADD IF NOT EXISTS receipt_due_at timestamptz,
      SET (fillfactor = 50);
    CREATE OR REPLACE TRIGGER list AFTER INSERT ON ${messages} REFERENCING NEW TABLE AS added
      EXECUTE FUNCTION list_${messages}s();
    CREATE OR REPLACE TRIGGER relist AFTER UPDATE OF status, swept, expires_at, erased_at, receipt_due_at, ${storedAt}, message_type, ${filter}
      ON ${messages} FOR EACH ROW
      WHEN ((${entry('OLD')}) IS DISTINCT FROM (${entry('NEW')})) EXECUTE FUNCTION relist_${messages}();
    CREATE OR REPLACE TRIGGER unlist AFTER DELETE ON ${messages} FOR EACH ROW
      WHEN (OLD.status <> 'FORGOTTEN') EXECUTE FUNCTION relist_${messages}();
    CREATE OR REPLACE TRIGGER unquote AFTER UPDATE OF erased_at ON ${messages} FOR EACH ROW
      WHEN (NEW.erased_at IS NOT NULL AND OLD.reason IS NOT NULL) EXECUTE FUNCTION unquote_erased('${direction}')`;
}

/** Each step is a transaction that locks one busy table, so that it cannot deadlock with a request. Each can be repeated. */
export class AddNamesAndTablesByStatus1798675200000 implements MigrationInterface {
  readonly name = 'AddNamesAndTablesByStatus1798675200000';
  readonly transaction = false;

  async up(runner: QueryRunner): Promise<void> {
    for (const step of [
      NAMES,
      UNQUOTE,
      tableByStatus('outbound', 'mailbox_id', 'bigint', 'sent_at', 'topic_name'),
      tableByStatus('inbound', 'bp_id', 'text COLLATE "C"', 'received_at', 'scan_status'),
    ]) {
      await runner.manager.transaction((manager) => manager.query(step));
    }
  }

  down(): Promise<void> {
    return Promise.reject(new Error('Polls and searches cannot do without these tables.'));
  }
}
