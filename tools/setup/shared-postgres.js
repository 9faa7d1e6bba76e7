import { tsImport } from 'tsx/esm/api';

/**
 * Jest's global set-up: one PostgreSQL for all test files, unless `SVC_DATASOURCE_URL` names one. It ends with Jest.
 * @returns {Promise<void>}
 */
export default async function startSharedPostgres() {
  if (process.env.SVC_DATASOURCE_URL) return;
  const { startPostgres, stopAll } = await tsImport('../../libs/local-stack/src/index.ts', import.meta.url);
  // No test crashes this server, so it need not sync.
  const { url } = await startPostgres(undefined, undefined, { fsync: 'off', max_connections: 600 });
  process.env.SVC_DATASOURCE_URL = url;
  // Jest loads its global set-up and its teardown apart, so they share only globals.
  Reflect.set(globalThis, 'stopSharedPostgres', stopAll);
}
