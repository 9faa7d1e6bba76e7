import type { MigrationInterface, QueryRunner } from 'typeorm';

export class CreateObjects1798156800000 implements MigrationInterface {
  readonly name = 'CreateObjects1798156800000';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE business_object (
        origin_type text COLLATE "C",
        origin_id text COLLATE "C",
        current_version text COLLATE "C" NOT NULL,
        deleted boolean NOT NULL DEFAULT false,
        created_at timestamptz NOT NULL DEFAULT now(),
        purge_at timestamptz,
        PRIMARY KEY (origin_type, origin_id)
      );
      CREATE INDEX business_object_by_purge ON business_object (purge_at) WHERE purge_at IS NOT NULL;

      CREATE TABLE object_version (
        origin_type text COLLATE "C",
        origin_id text COLLATE "C",
        version text COLLATE "C",
        created_at timestamptz NOT NULL DEFAULT now(),
        content_hash text NOT NULL,
        origin json NOT NULL,
        object text NOT NULL,
        PRIMARY KEY (origin_type, origin_id, version),
        FOREIGN KEY (origin_type, origin_id) REFERENCES business_object ON DELETE CASCADE
      );
    `);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('Undoing this migration would delete every object.'));
  }
}
