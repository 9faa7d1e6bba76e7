import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  atStop,
  createDatabase,
  LocalService,
  startPostgres,
  WORKSPACE,
  type LocalPostgres,
} from '@waypost/local-stack';
import { Client } from 'pg';

let server: Promise<string> | undefined;

/** That of `SVC_DATASOURCE_URL`, which Jest's set-up provides, or else one that is started now. */
function serverUrl(): Promise<string> {
  const given = process.env.SVC_DATASOURCE_URL;
  if (!server) atStop(() => (server = undefined));
  return (server ??= given ? Promise.resolve(given) : startPostgres().then(({ url }) => url));
}

/** The URL of an empty database. */
export async function newDatabase(): Promise<string> {
  return createDatabase(await serverUrl());
}

/**
 * The URL of a database that is migrated for a service: a copy of a template, which each build gets once.
 * `settings` must be enough to start the service, and should switch nothing on that it notes in its database.
 */
export async function migratedDatabase(app: string, settings: Record<string, unknown>): Promise<string> {
  const url = await serverUrl();
  const build = hash('sha256', readFileSync(join(WORKSPACE, 'dist/apps', app, 'main.js'))).slice(0, 16);
  const template = `waypost_template_${build}`;
  const lock = new Client(url);
  await lock.connect();
  try {
    await lock.query('SELECT pg_advisory_lock(hashtext($1))', [template]);
    if ((await lock.query('SELECT FROM pg_database WHERE datname = $1 AND datistemplate', [template])).rowCount === 0) {
      const service = await LocalService.start(app, {
        ...settings,
        'datasource.url': await createDatabase(url, template),
      });
      await service.program.stop();
      await lock.query(`ALTER DATABASE ${template} IS_TEMPLATE true ALLOW_CONNECTIONS false`);
    }
  } finally {
    await lock.end();
  }
  return createDatabase(url, undefined, template);
}

/** A server that may be crashed, with the URL of an empty database on it. */
export async function startOwnPostgres(): Promise<LocalPostgres> {
  const postgres = await startPostgres();
  return { ...postgres, url: await createDatabase(postgres.url) };
}

export async function sql(url: string, text: string, values?: unknown[]): Promise<Record<string, unknown>[]> {
  const client = new Client(url);
  await client.connect();
  return (await client.query<Record<string, unknown>>(text, values).finally(() => client.end())).rows;
}
