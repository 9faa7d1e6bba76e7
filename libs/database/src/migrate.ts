import { setTimeout as sleep } from 'node:timers/promises';
import { log } from '@waypost/service';
import { SettingsError } from '@waypost/settings';
import { DataSource, MigrationExecutor, type MigrationInterface } from 'typeorm';
import { clientConfig, type DatasourceSettings } from './datasource-settings.js';
import { isOutage } from './outage.js';

export type Migrations = (new () => MigrationInterface)[];

const OLDEST_SERVER = 140_000;
const PATIENCE_MS = 60_000;
/** A wrong password or a missing database does not get better by waiting. */
const PERMANENT_STATE = /^(28|3D000)/;

/** Applies what is pending in one transaction, under a lock, so that replicas can start together. */
export async function migrate(settings: DatasourceSettings, migrations: Migrations): Promise<void> {
  const deadline = Date.now() + PATIENCE_MS;
  for (let attempt = 0; ; attempt++) {
    try {
      await migrateOnce(settings, migrations);
      return;
    } catch (error) {
      if (!(error instanceof Error) || error instanceof SettingsError) throw error;
      const code = 'code' in error ? String(error.code) : '';
      if (!isOutage(error) || PERMANENT_STATE.test(code) || Date.now() > deadline) {
        throw new SettingsError(`the database of svc.datasource.url cannot be used: ${error.message || code}`);
      }
      if (attempt === 0) log.warn({ err: error }, 'waiting for the database');
      await sleep(500);
    }
  }
}

async function migrateOnce(settings: DatasourceSettings, migrations: Migrations): Promise<void> {
  const extra = { ...clientConfig(settings), query_timeout: undefined };
  const source = await new DataSource({ type: 'postgres', extra, migrations, installExtensions: false }).initialize();
  try {
    await checkServer(source);
    const runner = source.createQueryRunner();
    // The lock ends with the connection.
    await runner.query(`SELECT pg_advisory_lock(hashtext('waypost migrations'))`);
    const applied = await new MigrationExecutor(source, runner).executePendingMigrations();
    for (const { name } of applied) log.info({ migration: name }, 'migrated');
  } finally {
    await source.destroy();
  }
}

async function checkServer(source: DataSource): Promise<void> {
  const [server] = await source.query<{ version: number; encoding: string }[]>(
    `SELECT current_setting('server_version_num')::int AS version, current_setting('server_encoding') AS encoding`,
  );
  if (!server || server.version < OLDEST_SERVER)
    throw new SettingsError('svc.datasource.url needs PostgreSQL 14 or later');
  if (server.encoding !== 'UTF8') {
    throw new SettingsError(`svc.datasource.url names a database in ${server.encoding}, and it must be in UTF8`);
  }
}
