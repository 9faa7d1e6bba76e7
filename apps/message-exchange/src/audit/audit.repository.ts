import { Injectable } from '@nestjs/common';
import { Database } from '@waypost/database';
import { And, Any, IsNull, LessThan, MoreThanOrEqual, type FindOperator, type FindOptionsWhere } from 'typeorm';
import type { Addressed, Direction } from '../messages/store/tables/directions.js';
import { AuditEntity, type AuditAction, type AuditEntry, type NewAuditEntry } from './audit.entity.js';

export interface AuditQuery {
  bpId?: string;
  messageId?: string;
  subject?: string;
  from?: Date;
  to?: Date;
  after?: string;
  size: number;
}

/** Times leave the database in whole milliseconds. */
const nextMillisecond = (at: Date): Date => new Date(at.getTime() + 1);

@Injectable()
export class AuditRepository {
  constructor(private readonly database: Database) {}

  /** A second entry for one copy is dropped. */
  async add(entry: NewAuditEntry): Promise<void> {
    await this.database.write((manager) =>
      manager.createQueryBuilder().insert().into(AuditEntity).values(entry).orIgnore().execute(),
    );
  }

  /** The latest entry first. */
  list({ bpId, messageId, subject, from, to, after, size }: AuditQuery): Promise<AuditEntry[]> {
    const period = [from && MoreThanOrEqual(from), to && LessThan(to)].filter((bound) => bound !== undefined);
    const filters = {
      bpId,
      messageId,
      subject,
      at: period.length > 0 ? And(...period) : undefined,
      id: after && LessThan(after),
    };
    const where = Object.fromEntries(Object.entries(filters).filter(([, value]) => value !== undefined));
    return this.database.read((manager) => manager.find(AuditEntity, { where, order: { id: 'DESC' }, take: size }));
  }

  /** The withdrawal and the erasure of a message. An earlier message may have had its id. Restored entries come last. */
  removalsOf({
    direction,
    bpId,
    messageId,
    storedAt,
  }: Addressed & { direction: Direction; storedAt: Date }): Promise<AuditEntry[]> {
    const where = {
      direction,
      bpId,
      messageId,
      action: Any<AuditAction>(['WITHDRAWN', 'ERASED']),
      at: MoreThanOrEqual(storedAt),
    };
    const order = { restoredBy: { direction: 'ASC', nulls: 'FIRST' }, id: 'ASC' } as const;
    return this.database.read((manager) => manager.find(AuditEntity, { where, order }));
  }

  has({ at, action, bpId, messageId }: NewAuditEntry & { at: Date }): Promise<boolean> {
    const then: FindOperator<Date> = And(MoreThanOrEqual(at), LessThan(nextMillisecond(at)));
    return this.exists({ action, bpId, messageId: messageId ?? IsNull(), at: then });
  }

  /** Whether one of these actions was done to the partner after that time. */
  hasLater(bpId: string, actions: AuditAction[], at: Date): Promise<boolean> {
    return this.exists({ bpId, action: Any(actions), at: MoreThanOrEqual(nextMillisecond(at)) });
  }

  /** Oldest first. */
  unlogged(take: number): Promise<AuditEntry[]> {
    return this.database.read((manager) =>
      manager.find(AuditEntity, { where: { logged: false }, order: { id: 'ASC' }, take }),
    );
  }

  async markLogged(entries: AuditEntry[]): Promise<void> {
    await this.database.write((manager) =>
      manager.update(AuditEntity, { id: Any(entries.map(({ id }) => id)) }, { logged: true }),
    );
  }

  private exists(where: FindOptionsWhere<AuditEntry>): Promise<boolean> {
    return this.database.read((manager) => manager.existsBy(AuditEntity, where));
  }
}
