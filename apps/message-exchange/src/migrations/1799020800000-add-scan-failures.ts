import type { MigrationInterface, QueryRunner } from 'typeorm';

export class AddScanFailures1799020800000 implements MigrationInterface {
  readonly name = 'AddScanFailures1799020800000';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE inbound_message ADD scan_failure text');
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE inbound_message DROP scan_failure');
  }
}
