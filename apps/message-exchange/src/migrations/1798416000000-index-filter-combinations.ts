import { createIndexConcurrently } from '@waypost/database';
import type { MigrationInterface, QueryRunner } from 'typeorm';

const FILTERS = { t: 'topic_name', g: 'group_id', p: 'partner_topic', r: 'partner_external_reference' };

export class IndexFilterCombinations1798416000000 implements MigrationInterface {
  readonly name = 'IndexFilterCombinations1798416000000';
  readonly transaction = false;

  // An index holds a hash, since several values would not fit in an entry. A message is only in those whose values it has.
  async up(runner: QueryRunner): Promise<void> {
    for (const letters of ['tg', 'tp', 'tr', 'gp', 'gr', 'pr', 'tgp', 'tgr', 'tpr', 'gpr', 'tgpr']) {
      const columns = Object.entries(FILTERS).flatMap(([letter, column]) => (letters.includes(letter) ? [column] : []));
      const hash = columns.reduce((seed, column) => `hashtextextended(${column}, ${seed})`, '0');
      const given = columns.map((column) => `${column} IS NOT NULL`).join(' AND ');
      const definition = `outbound_message (mailbox_id, ${hash}, position) WHERE swept::int = 0 AND ${given}`;
      await createIndexConcurrently(runner, `outbound_by_filters_${letters}`, definition);
    }
  }

  down(): Promise<void> {
    return Promise.reject(new Error('Polls with several filters cannot do without these indexes.'));
  }
}
