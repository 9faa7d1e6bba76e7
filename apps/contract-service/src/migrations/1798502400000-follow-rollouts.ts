import type { MigrationInterface, QueryRunner } from 'typeorm';

export class FollowRollouts1798502400000 implements MigrationInterface {
  readonly name = 'FollowRollouts1798502400000';

  async up(runner: QueryRunner): Promise<void> {
    // The trigger clears `started_with`, so that a deployment recorded by a replica of the previous release does so too.
    await runner.query(`
      ALTER TABLE contract ADD is_command boolean;
      ALTER TABLE current_deployment ADD started_with jsonb;
      ALTER TABLE reservation ADD started_with jsonb, ADD reserved_at timestamptz NOT NULL DEFAULT clock_timestamp();
      UPDATE reservation SET reserved_at = expires_at - interval '30 minutes';
      ALTER TABLE retired_deployment ADD started_with jsonb;
      ALTER TABLE history ADD details jsonb;

      DROP TRIGGER retire ON current_deployment;
      CREATE OR REPLACE FUNCTION note_retired_deployment() RETURNS trigger LANGUAGE plpgsql AS $$
        BEGIN
          IF NEW.app_version IS DISTINCT FROM OLD.app_version OR OLD.started_with IS NOT NULL THEN
            INSERT INTO retired_deployment (environment, app_name, app_version, retired_at, started_with)
              VALUES (OLD.environment, OLD.app_name, OLD.app_version, clock_timestamp(), OLD.started_with);
          END IF;
          IF TG_OP = 'DELETE' THEN RETURN OLD; END IF;
          NEW.started_with := NULL;
          RETURN NEW;
        END $$;
      CREATE TRIGGER retire BEFORE UPDATE OF app_version OR DELETE ON current_deployment
        FOR EACH ROW EXECUTE FUNCTION note_retired_deployment();

      CREATE TABLE waiver (
        environment text COLLATE "C",
        app_name text COLLATE "C",
        app_version text COLLATE "C",
        findings text[] NOT NULL,
        reason text NOT NULL,
        username text NOT NULL,
        expires_at timestamptz NOT NULL,
        PRIMARY KEY (environment, app_name, app_version)
      );
    `);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('Undoing this migration would forget what running versions read and write.'));
  }
}
