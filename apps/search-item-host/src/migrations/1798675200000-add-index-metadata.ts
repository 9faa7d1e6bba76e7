import type { MigrationInterface, QueryRunner } from 'typeorm';

export class AddIndexMetadata1798675200000 implements MigrationInterface {
  readonly name = 'AddIndexMetadata1798675200000';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`ALTER TABLE search_index ADD metadata text[] NOT NULL DEFAULT '{}'`);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE search_index DROP metadata');
  }
}
