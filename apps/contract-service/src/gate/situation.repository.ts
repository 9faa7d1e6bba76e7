import { isDeepStrictEqual } from 'node:util';
import { Inject, Injectable } from '@nestjs/common';
import { Database, fromNow } from '@waypost/database';
import { SETTINGS } from '@waypost/service';
import { Raw, type EntityManager } from 'typeorm';
import { UploadEntity } from '../contracts/contract.entities.js';
import { DeploymentEntity, ReservationEntity } from '../deployments/deployment.entities.js';
import { addToHistory } from '../history/history.entity.js';
import type { Deployment } from '../names.js';
import type { Settings } from '../settings.js';
import type { Contract } from './interaction.js';
import { CONTRACT_COLUMNS, contractsOf } from './landscape.repository.js';
import type { Applicant, AppVersion, Situation } from './situation.js';

export const RESERVED_MINUTES = 30;

export interface Facts {
  applicants: Applicant[];
  situation: Situation;
}

const OWN = `
  SELECT app_name AS "appName", app_version AS "appVersion", ${CONTRACT_COLUMNS}
  FROM contract c WHERE app_name = $1 AND app_version = $2 ORDER BY topic, type_key, role, identity`;

const DEPLOYED_TYPES = `
  SELECT DISTINCT type_key AS "typeKey" FROM current_deployment JOIN contract USING (app_name, app_version)
  WHERE environment = $1 AND app_name = ANY ($2)`;

/** One statement, so that a reservation that turns into a deployment meanwhile is seen as one or the other. */
const AROUND = `${contractsOf(
  `(SELECT environment, app_name, app_version, 'deployed' AS standing FROM current_deployment
    UNION SELECT environment, app_name, app_version, 'reserved' FROM reservation WHERE expires_at > now()
    UNION SELECT environment, app_name, app_version, 'retired' FROM retired_deployment
      WHERE retired_at > now() - $3 * interval '1 millisecond')`,
  ', d.standing',
)}, d.standing`;

@Injectable()
export class SituationRepository {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly database: Database,
  ) {}

  factsOf(versions: AppVersion[], environment: string): Promise<Facts> {
    return this.database.snapshot((manager) => this.read(manager, versions, environment));
  }

  /**
   * Reserves the version unless the facts on which it was judged have changed. Reservations of one environment take
   * turns, so of two that were judged without each other, the second finds the first.
   */
  reserveIfUnchanged(deployment: Deployment, judged: Facts, username: string): Promise<boolean> {
    const { appName, appVersion, environment } = deployment;
    return this.database.transaction(async (manager) => {
      await manager.query('SELECT pg_advisory_xact_lock(hashtext($1))', [`waypost reservations ${environment}`]);
      if (!isDeepStrictEqual(await this.read(manager, [deployment], environment), judged)) return false;
      await manager.delete(ReservationEntity, { environment, appName, expiresAt: Raw((at) => `${at} <= now()`) });
      const reservation = { environment, appName, appVersion, expiresAt: fromNow(RESERVED_MINUTES * 60_000) };
      await manager.upsert(ReservationEntity, reservation, ['environment', 'appName', 'appVersion']);
      await addToHistory(manager, 'RESERVED', deployment, username);
      return true;
    });
  }

  async release({ appName, appVersion, environment }: Deployment): Promise<void> {
    await this.database.write((manager) => manager.delete(ReservationEntity, { appName, appVersion, environment }));
  }

  private async read(manager: EntityManager, versions: AppVersion[], environment: string): Promise<Facts> {
    const applicants: Applicant[] = [];
    for (const { appName, appVersion } of versions) applicants.push(await applicantOf(manager, appName, appVersion));
    const appNames = versions.map(({ appName }) => appName);
    const deployedTypes = await manager.query<{ typeKey: string }[]>(DEPLOYED_TYPES, [environment, appNames]);
    const typeKeys = [...deployedTypes, ...applicants.flatMap(({ own = [] }) => own)].map(({ typeKey }) => typeKey);
    const { backlog } = this.settings.messagecontract.gate;
    const contracts = await manager.query<Situation['contracts']>(AROUND, [environment, typeKeys, backlog]);
    const reserved = await manager.find(ReservationEntity, {
      where: { environment, expiresAt: Raw((at) => `${at} > now()`) },
      order: { appName: 'ASC', appVersion: 'ASC' },
    });
    // The others have no bearing, and would only make a reservation start over.
    const involved = new Set(contracts.map(({ appName }) => appName));
    const reservations = reserved
      .filter(({ appName }) => involved.has(appName))
      .map(({ appName, appVersion }) => ({ appName, appVersion }));
    const wasEverDeployedTo = await manager.existsBy(DeploymentEntity, { environment });
    return { applicants, situation: { environment, wasEverDeployedTo, contracts, reservations } };
  }
}

async function applicantOf(manager: EntityManager, appName: string, appVersion: string): Promise<Applicant> {
  const version = { appName, appVersion };
  if (await manager.existsBy(UploadEntity, version))
    return { ...version, appHasUploads: true, own: await manager.query<Contract[]>(OWN, [appName, appVersion]) };
  if (await manager.existsBy(UploadEntity, { appName })) return { ...version, appHasUploads: true };
  const apps = await manager.query<{ name: string }[]>('SELECT DISTINCT app_name AS name FROM upload ORDER BY 1');
  const twin = apps.find(({ name }) => name.toLowerCase() === appName.toLowerCase())?.name;
  return { ...version, appHasUploads: false, twin };
}
