import { setTimeout as sleep } from 'node:timers/promises';
import { log } from '@waypost/service';
import { SettingsError } from '@waypost/settings';
import { DataSource, type MigrationInterface, type QueryRunner } from 'typeorm';
import { clientConfig, type DatasourceSettings } from './datasource-settings.js';
import { isOutage } from './outage.js';
import { checkServer } from './server-checks.js';

export type Migrations = (new () => MigrationInterface)[];

const PATIENCE_MS = 60_000;
/**
 * While a migration waits for a table's lock, all other statements on that table wait behind it. It must wait over a
 * second, since only then does PostgreSQL cancel an autovacuum that is in the way.
 */
const LOCK_TIMEOUT = '1500ms';
const TRY_LOCK = `SELECT WHERE pg_try_advisory_xact_lock(hashtext('waypost migrations'))`;

/** Applies what is pending, under a lock, so that replicas can start together. One that meets a busy table is repeated. */
export async function migrate(
  settings: DatasourceSettings,
  migrations: Migrations,
  needsSession: boolean,
): Promise<void> {
  let deadline: number | undefined;
  for (let attempt = 0; ; attempt++) {
    const startedAt = Date.now();
    try {
      await migrateOnce(settings, migrations, needsSession);
      return;
    } catch (error) {
      if (!(error instanceof Error) || error instanceof SettingsError) throw error;
      const code = 'code' in error ? String(error.code) : '';
      deadline ??= Date.now() + PATIENCE_MS;
      // A migration that met a lock may have worked for minutes before it, which is no waiting.
      if (attempt > 0 && code === '55P03') deadline += Date.now() - startedAt;
      // ENOENT is a Unix socket that the server has not made yet.
      if (!(isOutage(error) || code === 'ENOENT') || Date.now() > deadline) {
        throw new SettingsError(
          `the database of svc.datasource.url cannot be used: ${error.message || code}${hintFor(code)}`,
        );
      }
      if (attempt === 0) log.warn({ err: error }, 'waiting for the database');
      await sleep(code === '55P03' ? 3000 : 500);
    }
  }
}

async function migrateOnce(settings: DatasourceSettings, migrations: Migrations, needsSession: boolean): Promise<void> {
  const extra = { ...clientConfig(settings), query_timeout: undefined };
  const source = await new DataSource({ type: 'postgres', extra, migrations, installExtensions: false }).initialize();
  try {
    await checkServer(source, needsSession);
    // A transaction on a connection of its own holds the lock: a session's lock would stay on a pooler's backend. It is
    // polled for, since a concurrent index build waits for every running statement, even one that waits for this lock.
    await source.transaction('READ COMMITTED', async (holder) => {
      await holder.query('SET LOCAL idle_in_transaction_session_timeout = 0');
      while ((await holder.query<unknown[]>(TRY_LOCK)).length === 0) await sleep(200);
      source.subscribers.push({
        afterTransactionStart: ({ queryRunner }) => queryRunner.query(`SET LOCAL lock_timeout = '${LOCK_TIMEOUT}'`),
      });
      for (const { name } of await source.runMigrations({ transaction: 'each' }))
        log.info({ migration: name }, 'migrated');
    });
  } finally {
    await source.destroy();
  }
}

/**
 * Builds an index while its table is being written to, in a migration that has `transaction = false`. Such a migration
 * may be broken off and repeated, so an index that was finished stays, and one that was not is built again.
 */
export async function createIndexConcurrently(runner: QueryRunner, name: string, definition: string): Promise<void> {
  const finished = 'SELECT FROM pg_index WHERE indexrelid = to_regclass($1) AND indisvalid';
  if ((await runner.manager.query<unknown[]>(finished, [name])).length > 0) return;
  // The build waits for older transactions, but holds up no read or write meanwhile.
  await runner.query(`SET lock_timeout = '30s'`);
  await runner.query(`DROP INDEX CONCURRENTLY IF EXISTS ${name}`);
  await runner.query(`CREATE INDEX CONCURRENTLY ${name} ON ${definition}`);
  await runner.query('RESET lock_timeout');
}

function hintFor(code: string): string {
  if (code === '42501') return '; its user needs GRANT CREATE ON SCHEMA public, and must own the tables';
  if (code === 'ERR_TLS_CERT_ALTNAME_INVALID')
    return '; use a name that its certificate has, or set svc.datasource.verify-name to false';
  return /SELF_SIGNED|UNABLE_TO_(GET|VERIFY)/.test(code) ? '; name its CA in svc.datasource.ca-file' : '';
}
