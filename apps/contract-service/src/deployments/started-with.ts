import type { EntityManager } from 'typeorm';
import type { AppVersion } from '../names.js';

/**
 * A row of these tables says that a version runs, is about to, or did. Its `started_with` is null until the version is
 * uploaded again, and from then on holds the contracts that it had before. A row only moves towards the end of this
 * list, so statements in this order cannot miss one that is moving.
 */
const RUNS = ['reservation', 'current_deployment', 'retired_deployment'];

const OF_VERSION = 'app_name = $1 AND app_version = $2';

/** Call it before an upload changes a version's contracts, since that upload changes nothing that is running. */
export async function keepContractsOfRuns(manager: EntityManager, { appName, appVersion }: AppVersion): Promise<void> {
  const contracts = `SELECT coalesce(jsonb_agg(c), '[]') FROM contract c WHERE ${OF_VERSION}`;
  for (const table of RUNS) {
    const keep = `UPDATE ${table} SET started_with = (${contracts}) WHERE ${OF_VERSION} AND started_with IS NULL`;
    await manager.query(keep, [appName, appVersion]);
  }
}

/** Deleting a contract says that the version never had it. It tells whether any run had one with these columns. */
export async function forgetContractOfRuns(
  manager: EntityManager,
  { appName, appVersion }: AppVersion,
  columns: Record<string, string>,
): Promise<boolean> {
  const others = `SELECT coalesce(jsonb_agg(c), '[]') FROM jsonb_array_elements(started_with) c WHERE NOT c @> $3`;
  let found = false;
  for (const table of RUNS) {
    const forget = `UPDATE ${table} SET started_with = (${others})
      WHERE ${OF_VERSION} AND started_with @> jsonb_build_array($3::jsonb)`;
    const [, count] = await manager.query<[unknown, number]>(forget, [appName, appVersion, columns]);
    found ||= count > 0;
  }
  return found;
}
