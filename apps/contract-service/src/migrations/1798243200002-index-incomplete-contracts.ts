import { createIndexConcurrently } from '@waypost/database';
import type { MigrationInterface, QueryRunner } from 'typeorm';

export class IndexIncompleteContracts1798243200002 implements MigrationInterface {
  readonly name = 'IndexIncompleteContracts1798243200002';
  readonly transaction = false;

  async up(runner: QueryRunner): Promise<void> {
    await createIndexConcurrently(runner, 'contract_incomplete', 'contract (resolved_commit) WHERE value_hash IS NULL');
  }

  down(): Promise<void> {
    return Promise.reject(new Error('The index does no harm to an earlier release.'));
  }
}
