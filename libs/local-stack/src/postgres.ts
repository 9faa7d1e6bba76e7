import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { Client, escapeIdentifier } from 'pg';
import { atStop, scratchFolder } from './clean-up.js';
import { LaunchError } from './launch-error.js';
import { freePort, LOOPBACK } from './ports.js';
import { findPostgres } from './postgres-binaries.js';
import { handOver, ownedFolder, POSTGRES_USER } from './postgres-user.js';
import { Program } from './program.js';

export interface LocalPostgres {
  url: string;
  /** Holds its `data` and its password. A copy of it can be started as another server's `home`. */
  folder: string;
  /** Ends the server as a power cut would, with no checkpoint. */
  crash: () => Promise<unknown>;
  start: () => Promise<void>;
  program: () => Program;
}

/** A server on loopback. Without `home`, its data is thrown away when it stops. */
export async function startPostgres(
  home?: string,
  logFile?: string,
  settings: Record<string, string | number> = {},
): Promise<LocalPostgres> {
  const folder = ownedFolder(home ?? join(scratchFolder(), 'postgres'));
  if (!home) atStop(() => rmSync(folder, { recursive: true, force: true }));
  const data = join(folder, 'data');
  const binaries = findPostgres(
    existsSync(data) ? parseInt(readFileSync(join(data, 'PG_VERSION'), 'utf8'), 10) : undefined,
  );
  const options = { ...POSTGRES_USER, cwd: folder, env: { LC_ALL: 'C', PATH: process.env.PATH } };
  const passwordFile = join(folder, 'password');

  if (!existsSync(data)) {
    writeFileSync(passwordFile, randomBytes(16).toString('hex'), { mode: 0o600 });
    handOver(passwordFile);
    // The folder gets its name once it is whole, so that an interrupted first start leaves nothing in the way.
    rmSync(`${data}.new`, { recursive: true, force: true });
    const flags = [
      '--username=waypost',
      `--pwfile=${passwordFile}`,
      '--auth=scram-sha-256',
      '--encoding=UTF8',
      '--locale=C',
    ];
    const initdb = new Program(
      'initdb',
      [join(binaries, 'initdb'), '-D', `${data}.new`, ...flags, ...(home ? [] : ['--no-sync'])],
      options,
    );
    if ((await initdb.ended) !== 0) throw new LaunchError(`initdb failed:\n${initdb.output}`);
    renameSync(`${data}.new`, data);
  }

  const port = await freePort();
  const url = `postgres://waypost:${readFileSync(passwordFile, 'utf8')}@${LOOPBACK}:${port}/postgres`;
  const command = [join(binaries, 'postgres'), '-D', data, '-h', LOOPBACK, '-p', String(port), '-k', '', '-N', '200'];
  command.push(...Object.entries(settings).map(([name, value]) => `--${name}=${value}`));
  let server: Program;
  const start = async (): Promise<void> => {
    server = new Program('PostgreSQL', command, { ...options, stopSignal: 'SIGINT', logFile });
    await server.until(() =>
      run(url, 'SELECT 1').then(
        () => true,
        () => false,
      ),
    );
  };
  await start();
  return { url, folder, start, program: () => server, crash: () => server.stop('SIGQUIT') };
}

/** The URL of a database on the server. One with a name is kept; one without is new, and dropped by `stopAll`. */
export async function createDatabase(serverUrl: string, name?: string, template = 'template0'): Promise<string> {
  const database = name ?? `waypost_${randomBytes(6).toString('hex')}`;
  try {
    if ((await run(serverUrl, 'SELECT FROM pg_database WHERE datname = $1', [database])) === 0) {
      await run(
        serverUrl,
        `CREATE DATABASE ${escapeIdentifier(database)} ENCODING 'UTF8' TEMPLATE ${escapeIdentifier(template)}`,
      );
    }
  } catch (error) {
    throw new LaunchError(`The database ${database} cannot be created: ${error instanceof Error ? error.message : ''}`);
  }
  if (!name && serverUrl === process.env.SVC_DATASOURCE_URL) {
    atStop(() => run(serverUrl, `DROP DATABASE ${escapeIdentifier(database)} WITH (FORCE)`));
  }
  return serverUrl.replace(/^([^/]*\/\/[^/?]*)[^?]*/, `$1/${database}`);
}

export async function run(url: string, sql: string, values?: string[]): Promise<number | null> {
  const client = new Client({ connectionString: url, connectionTimeoutMillis: 10_000 }).on('error', () => undefined);
  await client.connect();
  return (await client.query(sql, values).finally(() => client.end())).rowCount;
}
