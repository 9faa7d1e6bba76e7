import { Injectable } from '@nestjs/common';
import { Database } from '@waypost/database';
import { Raw } from 'typeorm';
import { WaiverEntity } from '../gate/waiver.entity.js';
import type { Waiver } from './views.js';

/** The waivers that the console lists. */
@Injectable()
export class RecordsRepository {
  constructor(private readonly database: Database) {}

  /** Those that still hold, the newest first. */
  async waiversIn(environment: string): Promise<Waiver[]> {
    const where = { environment, expiresAt: Raw((at) => `${at} > now()`) };
    const rows = await this.database.read((manager) =>
      manager.find(WaiverEntity, { where, order: { expiresAt: 'DESC' } }),
    );
    return rows.map(({ appName, appVersion, reason, username, findings, expiresAt }) => {
      return { appName, appVersion, reason, user: username, findings: findings.length, until: expiresAt.toISOString() };
    });
  }
}
