import type { MigrationInterface, QueryRunner } from 'typeorm';

export class AddHistory1798243200000 implements MigrationInterface {
  readonly name = 'AddHistory1798243200000';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE history (
        id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
        action text NOT NULL,
        app_name text COLLATE "C" NOT NULL,
        app_version text,
        environment text COLLATE "C",
        username text,
        at timestamptz NOT NULL DEFAULT clock_timestamp()
      );
      INSERT INTO history (action, app_name, app_version, environment, at)
        SELECT 'UPLOADED', app_name, app_version, NULL, uploaded_at FROM upload
        UNION ALL
        SELECT 'DEPLOYED', app_name, app_version, environment, created_at FROM deployment
        ORDER BY 5;
      CREATE INDEX history_by_app ON history (app_name, id);
      CREATE INDEX history_by_environment ON history (environment, id);
    `);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('Undoing this migration would delete the history.'));
  }
}
