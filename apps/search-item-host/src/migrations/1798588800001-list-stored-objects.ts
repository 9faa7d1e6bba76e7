import type { MigrationInterface, QueryRunner } from 'typeorm';

/** An object that is written meanwhile has its change from the trigger, or gets a later one. */
const LIST_SOME = `
  WITH batch AS (
    SELECT * FROM business_object WHERE (origin_type, origin_id) > ($1, $2) ORDER BY origin_type, origin_id LIMIT 2000
  ), listed AS (
    INSERT INTO object_change (origin_type, origin_id, version)
    SELECT origin_type, origin_id, CASE WHEN NOT deleted THEN current_version END FROM batch ON CONFLICT DO NOTHING
  )
  SELECT ARRAY[origin_type, origin_id] AS key FROM batch ORDER BY origin_type DESC, origin_id DESC LIMIT 1`;

/** Gives each stored object a change, in short transactions, so that writes go on. It may be broken off and repeated. */
export class ListStoredObjects1798588800001 implements MigrationInterface {
  readonly name = 'ListStoredObjects1798588800001';
  readonly transaction = false;

  async up(runner: QueryRunner): Promise<void> {
    for (let after: string[] | undefined = ['', '']; after;) {
      const values: string[] = after;
      after = await runner.manager.transaction('READ COMMITTED', async (manager) => {
        // Every write waits for this lock, so a replica that freezes must not keep it.
        await manager.query(`SET LOCAL idle_in_transaction_session_timeout = '5s'; SELECT lock_changes()`);
        return (await manager.query<{ key: string[] }[]>(LIST_SOME, values))[0]?.key;
      });
    }
  }

  down(): Promise<void> {
    return Promise.resolve();
  }
}
