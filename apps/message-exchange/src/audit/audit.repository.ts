import { Injectable } from '@nestjs/common';
import { Database } from '@waypost/database';
import { LessThan } from 'typeorm';
import { AuditEntity, type AuditEntry } from './audit.entity.js';

@Injectable()
export class AuditRepository {
  constructor(private readonly database: Database) {}

  async addRescan(entry: { subject: string; bpId: string; messageId: string }): Promise<void> {
    await this.database.write((manager) =>
      manager.insert(AuditEntity, { ...entry, action: 'RESCANNED', direction: 'inbound' }),
    );
  }

  /** Newest first. */
  list(after: string | undefined, take: number): Promise<AuditEntry[]> {
    const where = after ? { id: LessThan(after) } : {};
    return this.database.read((manager) => manager.find(AuditEntity, { where, order: { id: 'DESC' }, take }));
  }
}
