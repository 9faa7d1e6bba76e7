import { Inject, Injectable } from '@nestjs/common';
import { Database } from '@waypost/database';
import { SETTINGS } from '@waypost/service';
import type { EntityManager } from 'typeorm';
import { UploadEntity } from '../contracts/contract.entities.js';
import { DeploymentEntity } from '../deployments/deployment.entities.js';
import { addReservation } from '../deployments/reservations.js';
import { addToHistory } from '../history/history.entity.js';
import type { AppVersion, Deployment } from '../names.js';
import type { Settings } from '../settings.js';
import type { Contract } from './interaction.js';
import { CONTRACT_COLUMNS, contractsOf } from './landscape.repository.js';
import type { Applicant, Situation } from './situation.js';
import { waiverOf } from './waivers.repository.js';

export interface Facts {
  applicants: Applicant<Contract>[];
  situation: Situation<Contract>;
}

export interface Pipeline {
  username: string;
  isGone: () => boolean;
}

const OWN = `
  SELECT app_name AS "appName", app_version AS "appVersion", ${CONTRACT_COLUMNS}
  FROM contract c WHERE app_name = $1 AND app_version = $2 ORDER BY topic, type_key, role, identity`;

const DEPLOYED_TYPES = `
  SELECT type_key AS "typeKey" FROM current_deployment JOIN contract USING (app_name, app_version)
  WHERE environment = $1 AND app_name = ANY ($2)
  UNION SELECT c ->> 'type_key' FROM current_deployment, jsonb_array_elements(started_with) c
  WHERE environment = $1 AND app_name = ANY ($2)`;

const BACKLOG_START = `now() - $3 * interval '1 millisecond'`;

const BASIS = `CASE
  WHEN uploaded.app_version IS NULL THEN 'presumed'
  WHEN NOT d.started_with @> jsonb_build_array(jsonb_build_object('identity', c.identity)) THEN 'added'
  ELSE 'uploaded' END`;

/** One statement, so that a reservation that turns into a deployment meanwhile is seen as one or the other. */
const AROUND = `
  WITH run AS (
    SELECT environment, app_name, app_version, started_with, 'deployed' AS standing
      FROM current_deployment WHERE environment = $1
    UNION SELECT environment, app_name, app_version, started_with,
        CASE WHEN expires_at > now() THEN 'reserved' ELSE 'retired' END
      FROM reservation WHERE environment = $1 AND expires_at > ${BACKLOG_START}
    UNION SELECT environment, app_name, app_version, started_with, 'retired'
      FROM retired_deployment WHERE environment = $1 AND retired_at > ${BACKLOG_START})
  (${contractsOf('run', `d.standing, ${BASIS} AS basis`)}, d.standing)
  UNION ALL (
    SELECT d.app_name, d.app_version, ${CONTRACT_COLUMNS}, d.standing, 'replaced'
    FROM run d, jsonb_populate_recordset(NULL::contract, d.started_with) c
    WHERE c.type_key = ANY ($2) AND NOT EXISTS (
      SELECT FROM contract WHERE app_name = d.app_name AND app_version = d.app_version AND identity = c.identity OFFSET 0)
    ORDER BY d.app_name, d.app_version, c.identity, d.standing)`;

const HOLD_UPLOAD = 'SELECT FROM upload WHERE app_name = $1 AND app_version = $2 FOR SHARE';

const RESERVED = `
  SELECT app_name AS "appName", app_version AS "appVersion" FROM reservation
  WHERE environment = $1 AND expires_at > now() ORDER BY 1, 2`;

@Injectable()
export class SituationRepository {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly database: Database,
  ) {}

  factsOf(versions: AppVersion[], environment: string): Promise<Facts> {
    return this.database.snapshot((manager) => this.read(manager, versions, environment));
  }

  ofType(environment: string, typeKey: string): Promise<Situation<Contract>> {
    return this.database.snapshot((manager) => this.situationOf(manager, environment, [typeKey]));
  }

  /**
   * Reserves the version if `judge` says yes, and the pipeline still waits. Reservations of one environment take turns,
   * so each is judged with all those before it.
   */
  reserveIf<Answer extends { compatible: boolean }>(
    deployment: Deployment,
    { username, isGone }: Pipeline,
    judge: (facts: Facts) => Promise<Answer>,
  ): Promise<Answer | undefined> {
    const { appName, appVersion, environment } = deployment;
    return this.database.transaction(async (manager) => {
      await manager.query('SELECT pg_advisory_xact_lock(hashtext($1))', [`waypost reservations ${environment}`]);
      // Otherwise an upload could change the contracts between their check and their reservation.
      await manager.query(HOLD_UPLOAD, [appName, appVersion]);
      const answer = isGone() ? undefined : await judge(await this.read(manager, [deployment], environment));
      if (isGone()) return undefined;
      if (!answer?.compatible) return answer;
      await addReservation(manager, deployment);
      await addToHistory(manager, 'RESERVED', deployment, username);
      return answer;
    });
  }

  private async read(manager: EntityManager, versions: AppVersion[], environment: string): Promise<Facts> {
    const applicants: Applicant<Contract>[] = [];
    for (const { appName, appVersion } of versions) {
      const waiver = await waiverOf(manager, { appName, appVersion, environment });
      applicants.push({ ...(await applicantOf(manager, { appName, appVersion })), waiver });
    }
    const appNames = versions.map(({ appName }) => appName);
    const deployedTypes = await manager.query<{ typeKey: string }[]>(DEPLOYED_TYPES, [environment, appNames]);
    const typeKeys = [...deployedTypes, ...applicants.flatMap(({ own = [] }) => own)].map(({ typeKey }) => typeKey);
    return { applicants, situation: await this.situationOf(manager, environment, typeKeys) };
  }

  private async situationOf(
    manager: EntityManager,
    environment: string,
    typeKeys: string[],
  ): Promise<Situation<Contract>> {
    const { backlog } = this.settings.messagecontract.gate;
    // Before the contracts: a reservation that turns into a deployment in between is then seen as both.
    const reservations = await manager.query<AppVersion[]>(RESERVED, [environment]);
    const contracts = await manager.query<Situation<Contract>['contracts']>(AROUND, [environment, typeKeys, backlog]);
    const wasEverDeployedTo = await manager.existsBy(DeploymentEntity, { environment });
    return { environment, wasEverDeployedTo, contracts, reservations };
  }
}

async function applicantOf(manager: EntityManager, version: AppVersion): Promise<Applicant<Contract>> {
  const { appName, appVersion } = version;
  if (await manager.existsBy(UploadEntity, version))
    return { ...version, appHasUploads: true, own: await manager.query<Contract[]>(OWN, [appName, appVersion]) };
  if (await manager.existsBy(UploadEntity, { appName })) return { ...version, appHasUploads: true };
  const apps = await manager.query<{ name: string }[]>('SELECT DISTINCT app_name AS name FROM upload ORDER BY 1');
  const twin = apps.find(({ name }) => name.toLowerCase() === appName.toLowerCase())?.name;
  return { ...version, appHasUploads: false, twin };
}
