import { Injectable } from '@nestjs/common';
import { Database } from '@waypost/database';
import type { InputOf } from '@waypost/http';
import { LessThan, Raw } from 'typeorm';
import { HistoryEntity } from './history.entity.js';
import { MAX_PAGE, type HistoryPage, type historyRequest } from './history.requests.js';

@Injectable()
export class HistoryRepository {
  constructor(private readonly database: Database) {}

  /** With `isPart`, `appName` is any part of an app's name, in any letter case. */
  async page({ appName, env, after, size }: InputOf<typeof historyRequest>, isPart = false): Promise<HistoryPage> {
    // The column's own collation knows the letter case of ASCII only.
    const holdsText = Raw((name) => `strpos(lower(${name} COLLATE "default"), lower(:appName)) > 0`, { appName });
    const take = Math.min(size, MAX_PAGE);
    const where = {
      ...(appName && { appName: isPart ? holdsText : appName }),
      ...(env && { environment: env }),
      ...(after && { id: LessThan(after) }),
    };
    const rows = await this.database.read((manager) =>
      manager.find(HistoryEntity, { where, order: { id: 'DESC' }, take: take + 1 }),
    );
    const entries = rows.slice(0, take).map((row) => ({
      action: row.action,
      appName: row.appName,
      appVersion: row.appVersion ?? undefined,
      environment: row.environment ?? undefined,
      user: row.username ?? undefined,
      ...row.details,
      at: row.at.toISOString(),
    }));
    return { entries, next: rows.length > take ? rows[take - 1]?.id : undefined };
  }
}
