import { Injectable } from '@nestjs/common';
import { Database, fromNow } from '@waypost/database';
import { Raw, type EntityManager } from 'typeorm';
import { addToHistory } from '../history/history.entity.js';
import type { Deployment } from '../names.js';
import type { Waiver } from './situation.js';
import { WaiverEntity } from './waiver.entity.js';

export const WAIVED_HOURS = 24;

export async function waiverOf(manager: EntityManager, deployment: Deployment): Promise<Waiver | undefined> {
  const waiver = await manager.findOneBy(WaiverEntity, { ...deployment, expiresAt: Raw((at) => `${at} > now()`) });
  return waiver ?? undefined;
}

@Injectable()
export class WaiversRepository {
  constructor(private readonly database: Database) {}

  /** It replaces the version's earlier waiver. */
  save({ appName, appVersion, environment }: Deployment, given: Omit<Waiver, 'expiresAt'>): Promise<Waiver> {
    const deployment = { appName, appVersion, environment };
    return this.database.transaction(async (manager) => {
      const waiver = { ...deployment, ...given, expiresAt: fromNow(WAIVED_HOURS * 3_600_000) };
      await manager.upsert(WaiverEntity, waiver, ['environment', 'appName', 'appVersion']);
      await addToHistory(manager, 'WAIVED', deployment, given.username, { reason: given.reason });
      return manager.findOneByOrFail(WaiverEntity, deployment);
    });
  }
}
