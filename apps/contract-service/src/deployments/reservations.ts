import type { EntityManager } from 'typeorm';
import type { Deployment } from '../names.js';

export const RESERVED_MINUTES = 30;
const LIFETIME = `interval '${RESERVED_MINUTES} minutes'`;

const OF_APP = 'environment = $1 AND app_name = $2';

/** Some pods of a reserved version may have run and written, so a reservation that ends joins the backlog. */
const ending = (which: string, mayHaveRun = 'true'): string => `
  WITH ended AS (DELETE FROM reservation WHERE ${OF_APP} AND (${which}) RETURNING *),
  retired AS (
    INSERT INTO retired_deployment (environment, app_name, app_version, retired_at, started_with)
    SELECT environment, app_name, app_version, least(expires_at, clock_timestamp()), started_with FROM ended
    WHERE ${mayHaveRun})
  SELECT app_version, started_with::text FROM ended`;

const END_STALE = ending('app_version = $3 AND (expires_at <= now() OR started_with IS NOT NULL)');
/** One that has run out is backlog already. That one, and one that was renewed, may be of an earlier attempt that did start. */
const WAS_RENEWED = `expires_at - ${LIFETIME} > reserved_at + interval '5 seconds'`;
const CANCEL = ending('app_version = $3', `$4 OR expires_at <= now() OR ${WAS_RENEWED}`);
const END_BY_DEPLOYMENT = ending(
  `app_version = $3 OR expires_at - ${LIFETIME} < coalesce(
    (SELECT reserved_at FROM reservation WHERE ${OF_APP} AND app_version = $3),
    (SELECT '-infinity'::timestamptz FROM current_deployment WHERE ${OF_APP} AND app_version = $3),
    'infinity')`,
  'app_version <> $3',
);
const KEEP_RESERVED = `UPDATE current_deployment SET started_with = $4 WHERE ${OF_APP} AND app_version = $3`;

const RESERVE = `
  INSERT INTO reservation (environment, app_name, app_version, expires_at)
  VALUES ($1, $2, $3, clock_timestamp() + ${LIFETIME})
  ON CONFLICT (environment, app_name, app_version) DO UPDATE SET expires_at = EXCLUDED.expires_at`;

const valuesOf = ({ environment, appName, appVersion }: Deployment): string[] => [environment, appName, appVersion];

/** It renews the version's reservation, unless that has run out or was made for other contracts. */
export async function addReservation(manager: EntityManager, deployment: Deployment): Promise<void> {
  await manager.query(END_STALE, valuesOf(deployment));
  await manager.query(RESERVE, valuesOf(deployment));
}

/** It tells whether there was one. */
export async function cancelReservation(
  manager: EntityManager,
  deployment: Deployment,
  started: boolean,
): Promise<boolean> {
  return (await manager.query<unknown[]>(CANCEL, [...valuesOf(deployment), started])).length > 0;
}

/**
 * Ends the version's reservation, and those of its app that were last renewed before that was made. A later one belongs
 * to a pipeline that is still deploying. A version without a reservation comes after them all, unless it is deployed
 * already, as when a request is repeated. What `record` records runs with the contracts for which it was reserved.
 */
export async function endReservationsUpTo(
  manager: EntityManager,
  deployment: Deployment,
  record: () => Promise<unknown>,
): Promise<void> {
  const ended = await manager.query<{ app_version: string; started_with: string | null }[]>(
    END_BY_DEPLOYMENT,
    valuesOf(deployment),
  );
  await record();
  const reserved = ended.find((one) => one.app_version === deployment.appVersion)?.started_with;
  if (reserved) await manager.query(KEEP_RESERVED, [...valuesOf(deployment), reserved]);
}
