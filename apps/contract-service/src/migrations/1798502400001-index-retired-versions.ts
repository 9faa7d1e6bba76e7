import { createIndexConcurrently } from '@waypost/database';
import type { MigrationInterface, QueryRunner } from 'typeorm';

export class IndexRetiredVersions1798502400001 implements MigrationInterface {
  readonly name = 'IndexRetiredVersions1798502400001';
  readonly transaction = false;

  async up(runner: QueryRunner): Promise<void> {
    await createIndexConcurrently(
      runner,
      'retired_deployment_by_version',
      'retired_deployment (app_name, app_version)',
    );
  }

  down(): Promise<void> {
    return Promise.reject(new Error('The index does no harm to an earlier release.'));
  }
}
