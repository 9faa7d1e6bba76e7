import { Injectable } from '@nestjs/common';
import { Database } from '@waypost/database';
import { LessThan, Raw } from 'typeorm';
import { WaiverEntity } from '../gate/waiver.entity.js';
import { HistoryEntity } from '../history/history.entity.js';
import type { HistoryView, Waiver } from './views.js';

interface HistoryQuery {
  /** Any part of an app's name, in any letter case, unless `exact`. */
  app?: string;
  exact: boolean;
  environment?: string;
  after?: string;
  size: number;
}

/** What users have done: their waivers and the history. */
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

  async history({ app, exact, environment, after, size }: HistoryQuery): Promise<HistoryView> {
    // The column's own collation knows the letter case of ASCII only.
    const holdsText = Raw((name) => `strpos(lower(${name} COLLATE "default"), lower(:app)) > 0`, { app });
    const where = {
      ...(app && { appName: exact ? app : holdsText }),
      ...(environment && { environment }),
      ...(after && { id: LessThan(after) }),
    };
    const rows = await this.database.read((manager) =>
      manager.find(HistoryEntity, { where, order: { id: 'DESC' }, take: size + 1 }),
    );
    return {
      entries: rows.slice(0, size).map(({ details, at, ...entry }) => ({ ...entry, ...details, at: at.toISOString() })),
      next: rows.length > size ? rows[size - 1]?.id : undefined,
    };
  }
}
