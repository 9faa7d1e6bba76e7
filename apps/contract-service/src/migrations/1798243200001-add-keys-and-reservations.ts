import type { MigrationInterface, QueryRunner } from 'typeorm';

export class AddKeysAndReservations1798243200001 implements MigrationInterface {
  readonly name = 'AddKeysAndReservations1798243200001';

  async up(runner: QueryRunner): Promise<void> {
    // A trigger keeps the retired deployments, so that those recorded by a replica of the previous release count too.
    // When an app was undeployed before, nobody noted the time, so that is taken to be now.
    await runner.query(`
      CREATE TABLE reservation (
        environment text COLLATE "C",
        app_name text COLLATE "C",
        app_version text COLLATE "C",
        expires_at timestamptz NOT NULL,
        PRIMARY KEY (environment, app_name, app_version)
      );

      CREATE TABLE retired_deployment (
        environment text COLLATE "C" NOT NULL,
        app_name text COLLATE "C" NOT NULL,
        app_version text COLLATE "C" NOT NULL,
        retired_at timestamptz NOT NULL
      );
      CREATE FUNCTION note_retired_deployment() RETURNS trigger LANGUAGE plpgsql AS $$
        BEGIN
          IF NEW.app_version IS DISTINCT FROM OLD.app_version THEN
            INSERT INTO retired_deployment VALUES (OLD.environment, OLD.app_name, OLD.app_version, clock_timestamp());
          END IF;
          RETURN NULL;
        END $$;
      CREATE TRIGGER retire AFTER UPDATE OR DELETE ON current_deployment
        FOR EACH ROW EXECUTE FUNCTION note_retired_deployment();
      INSERT INTO retired_deployment
        SELECT environment, app_name, app_version, max(coalesce(replaced_at, now())) FROM (
          SELECT *, lead(created_at) OVER (PARTITION BY environment, app_name ORDER BY id) AS replaced_at FROM deployment
        ) past
        WHERE NOT EXISTS (
          SELECT FROM current_deployment d
          WHERE (d.environment, d.app_name, d.app_version) = (past.environment, past.app_name, past.app_version)
        )
        GROUP BY 1, 2, 3;
      CREATE INDEX retired_deployment_by_time ON retired_deployment (environment, retired_at);

      ALTER TABLE contract ADD value_hash text COLLATE "C", ADD key_hash text COLLATE "C";
    `);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('Undoing this migration would delete the keys.'));
  }
}
