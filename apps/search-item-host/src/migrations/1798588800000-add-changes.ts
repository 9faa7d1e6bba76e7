import type { MigrationInterface, QueryRunner } from 'typeorm';

/**
 * `object_change` has each object's last change, and no version for a deletion. Triggers write it, so that it also has the
 * writes of a release that does not know it. They run at the commit and hold one lock until its end, so positions become
 * visible in order, and that lock is always the last to be taken.
 *
 * A promoted standby or a restored backup may lack the last positions. So the first write on another server process moves
 * the positions on to the clock's microseconds, beyond all that a lost history can have reached, and records the gap.
 */
export class AddChanges1798588800000 implements MigrationInterface {
  readonly name = 'AddChanges1798588800000';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE SEQUENCE change_position;
      CREATE TABLE object_change (
        origin_type text COLLATE "C",
        origin_id text COLLATE "C",
        position bigint NOT NULL DEFAULT nextval('change_position'),
        version text COLLATE "C",
        changed_at timestamptz NOT NULL DEFAULT clock_timestamp(),
        PRIMARY KEY (origin_type, origin_id)
      );
      CREATE UNIQUE INDEX change_by_position ON object_change (position);
      CREATE INDEX change_by_type ON object_change (origin_type, position);
      CREATE INDEX deletion_by_age ON object_change (changed_at) WHERE version IS NULL;

      CREATE TABLE forgotten_deletion (origin_type text COLLATE "C" PRIMARY KEY, position bigint NOT NULL);
      CREATE TABLE change_gap (first_position bigint, last_position bigint PRIMARY KEY);
      CREATE TABLE change_feed (name text PRIMARY KEY, writer text NOT NULL);

      CREATE FUNCTION change_writer() RETURNS text LANGUAGE sql STABLE
        RETURN concat_ws(' ', extract(epoch FROM pg_postmaster_start_time()), pg_relation_filepath('change_feed'));
      CREATE FUNCTION last_change() RETURNS bigint LANGUAGE sql STABLE
        RETURN greatest(0, (SELECT max(position) FROM object_change), (SELECT max(position) FROM forgotten_deletion));
      INSERT INTO change_feed VALUES (left(gen_random_uuid()::text, 8), change_writer());

      CREATE FUNCTION lock_changes() RETURNS void LANGUAGE plpgsql AS $$
      BEGIN
        PERFORM pg_advisory_xact_lock(hashtext('waypost changes'));
        UPDATE change_feed SET writer = change_writer() WHERE writer <> change_writer();
        IF FOUND THEN
          INSERT INTO change_gap VALUES (last_change() + 1, setval('change_position',
            greatest(nextval('change_position'), (extract(epoch FROM clock_timestamp()) * 1000000)::bigint)));
        END IF;
      END $$;

      CREATE FUNCTION list_change() RETURNS trigger LANGUAGE plpgsql AS $$
      BEGIN
        PERFORM lock_changes();
        INSERT INTO object_change (origin_type, origin_id, version)
        VALUES (coalesce(NEW.origin_type, OLD.origin_type), coalesce(NEW.origin_id, OLD.origin_id),
          CASE WHEN NOT NEW.deleted THEN NEW.current_version END)
        ON CONFLICT (origin_type, origin_id) DO UPDATE
          SET position = excluded.position, version = excluded.version, changed_at = excluded.changed_at;
        RETURN NULL;
      END $$;

      CREATE CONSTRAINT TRIGGER list_arrival_or_purge AFTER INSERT OR DELETE ON business_object
        INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION list_change();
      CREATE CONSTRAINT TRIGGER list_update AFTER UPDATE ON business_object INITIALLY DEFERRED FOR EACH ROW
        WHEN ((OLD.current_version, OLD.deleted, OLD.created_at) <> (NEW.current_version, NEW.deleted, NEW.created_at))
        EXECUTE FUNCTION list_change();
    `);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('Undoing this migration would lose the deletions that followers have not read.'));
  }
}
