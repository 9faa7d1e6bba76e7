import type { MigrationInterface, QueryRunner } from 'typeorm';

export class AddSearchIndexes1798588800002 implements MigrationInterface {
  readonly name = 'AddSearchIndexes1798588800002';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE search_index (
        name text COLLATE "C" PRIMARY KEY,
        origin_type text COLLATE "C" NOT NULL,
        major_version integer NOT NULL,
        minor_version integer NOT NULL,
        fields json,
        fingerprint text,
        uuid text,
        aliases text[] NOT NULL DEFAULT '{}',
        start_position bigint NOT NULL DEFAULT last_change(),
        position bigint NOT NULL DEFAULT 0,
        problem text,
        held text,
        created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
        caught_up_at timestamptz NOT NULL DEFAULT now(),
        retired_at timestamptz
      );

      CREATE TABLE failed_document (
        index_name text COLLATE "C" REFERENCES search_index ON DELETE CASCADE,
        origin_id text COLLATE "C",
        position bigint NOT NULL,
        version text NOT NULL,
        cause text NOT NULL,
        attempts integer NOT NULL,
        retry_at timestamptz NOT NULL,
        PRIMARY KEY (index_name, origin_id)
      );
      CREATE INDEX failed_document_by_retry ON failed_document (retry_at, index_name);
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE failed_document, search_index');
  }
}
