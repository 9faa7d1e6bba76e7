import { atStop, createDatabase, startPostgres, type LocalPostgres } from '@waypost/local-stack';
import { Client } from 'pg';

let server: Promise<string> | undefined;

/** The URL of an empty database, on the server of `SVC_DATASOURCE_URL` or on one that is started for this file. */
export async function newDatabase(): Promise<string> {
  const given = process.env.SVC_DATASOURCE_URL;
  if (!server) atStop(() => (server = undefined));
  server ??= given ? Promise.resolve(given) : startPostgres().then(({ url }) => url);
  return createDatabase(await server);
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
