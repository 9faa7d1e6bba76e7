import type { MigrationInterface, QueryRunner } from 'typeorm';

export class CreateContracts1798156800000 implements MigrationInterface {
  readonly name = 'CreateContracts1798156800000';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE stored_schema (
        hash text COLLATE "C" PRIMARY KEY,
        content text NOT NULL
      );

      CREATE TABLE upload (
        app_name text COLLATE "C",
        app_version text COLLATE "C",
        transaction_id text,
        uploaded_at timestamptz NOT NULL,
        superseded jsonb NOT NULL DEFAULT '[]',
        PRIMARY KEY (app_name, app_version)
      );
      CREATE INDEX upload_by_time ON upload (app_name, uploaded_at);

      CREATE TABLE contract (
        app_name text COLLATE "C",
        app_version text COLLATE "C",
        identity text COLLATE "C",
        type_key text COLLATE "C" NOT NULL,
        message_type text NOT NULL,
        message_type_version text NOT NULL,
        topic text NOT NULL,
        role text NOT NULL CHECK (role IN ('CONSUMER', 'PRODUCER')),
        registry_url text NOT NULL,
        branch text,
        commit_hash text,
        compatibility_mode text,
        encryption_key_id text,
        resolved_commit text NOT NULL,
        schema_hash text COLLATE "C" NOT NULL REFERENCES stored_schema,
        PRIMARY KEY (app_name, app_version, identity),
        FOREIGN KEY (app_name, app_version) REFERENCES upload
      );

      CREATE TABLE deployment (
        id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
        environment text COLLATE "C" NOT NULL,
        app_name text COLLATE "C" NOT NULL,
        app_version text COLLATE "C" NOT NULL,
        created_at timestamptz NOT NULL DEFAULT clock_timestamp()
      );
      CREATE INDEX deployment_by_app ON deployment (environment, app_name, id);

      CREATE TABLE current_deployment (
        environment text COLLATE "C",
        app_name text COLLATE "C",
        app_version text COLLATE "C" NOT NULL,
        PRIMARY KEY (environment, app_name)
      );
    `);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('Undoing this migration would delete every contract.'));
  }
}
