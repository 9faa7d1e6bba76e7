import type { MigrationInterface, QueryRunner } from 'typeorm';

const FILTER_MIXES = ['tg', 'tp', 'tr', 'gp', 'gr', 'pr', 'tgp', 'tgr', 'tpr', 'gpr', 'tgpr'];
const ON_STATUS = ['search_by_status', 'search_by_partner', 'to_report', 'to_forget'];

/** The previous release gives the same answers without these indexes, only later. */
export class DropIndexesOnStatus1798934400000 implements MigrationInterface {
  readonly name = 'DropIndexesOnStatus1798934400000';
  readonly transaction = false;

  async up(runner: QueryRunner): Promise<void> {
    const names = [
      ...FILTER_MIXES.map((letters) => `outbound_by_filters_${letters}`),
      ...ON_STATUS.flatMap((name) => [`outbound_${name}`, `inbound_${name}`]),
    ];
    for (const name of names) await runner.query(`DROP INDEX CONCURRENTLY IF EXISTS ${name}`);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('Building these indexes again would slow down every write.'));
  }
}
