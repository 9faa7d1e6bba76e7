import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { Database } from '@waypost/database';
import { AuditEntity, type NewAuditEntry } from '../audit/audit.entity.js';
import { ofPartner, type Actor, type Direction } from '../messages/store/tables/directions.js';
import { TallyEntity } from '../messages/store/tables/tracking.entities.js';
import { PartnerEntity, type Partner } from './partner.entity.js';

export type PartnerRule = Omit<Partner, 'lastPollAt' | 'name' | 'contact'>;
/** A field that stays as it is must be left out, and not be undefined. */
export type PartnerChange = Partial<Omit<Partner, 'bpId' | 'lastPollAt'>>;

export interface PartnerRow extends Partner {
  waiting: number;
  overdue: number;
  waitingBytes: number;
  inboundBytes: number;
  oldestWaitingAt: Date | null;
  lastUploadAt: Date | null;
}

/** A partner is listed once it has been created or has polled, or once it has a message in either direction. */
const partnersWhere = (condition: string): string => `
  SELECT known.bp_id AS "bpId", coalesce(sent.waiting, 0)::float8 AS waiting, coalesce(sent.overdue, 0)::float8 AS overdue,
    coalesce(sent.waiting_bytes, 0)::float8 AS "waitingBytes", last_poll_at AS "lastPollAt",
    received.last_stored_at AS "lastUploadAt", suspended IS TRUE AS suspended, max_inbound_bytes::float8 AS "maxInboundBytes",
    (coalesce(received.waiting_bytes, 0) + (SELECT coalesce(sum(size), 0) FROM resumable_upload
      WHERE bp_id = known.bp_id AND NOT finished AND expires_at > now()))::float8 AS "inboundBytes",
    name, contact, closed IS TRUE AS closed, message_types AS "messageTypes",
    (SELECT min(stored_at) FROM unnest(ARRAY['WAITING', 'OVERDUE']) wanted, LATERAL (
      SELECT stored_at FROM outbound_status m WHERE ${ofPartner('outbound', 'known.bp_id')} AND status = wanted
      ORDER BY mailbox_id, status, stored_at LIMIT 1) oldest WHERE sent.waiting > 0) AS "oldestWaitingAt"
  FROM (
    SELECT DISTINCT bp_id FROM (SELECT bp_id FROM partner UNION ALL SELECT bp_id FROM mailbox_name UNION ALL SELECT bp_id FROM tally) ids
    WHERE ${condition} ORDER BY bp_id LIMIT $2
  ) known
  LEFT JOIN partner USING (bp_id)
  LEFT JOIN tally sent ON sent.bp_id = known.bp_id AND sent.direction = 'outbound'
  LEFT JOIN tally received ON received.bp_id = known.bp_id AND received.direction = 'inbound'
  ORDER BY known.bp_id`;

/** What the audit list says about a change. It leaves out the name and the contact, since it is kept for good. */
function auditOf(before: Partner, after: Partner): Omit<NewAuditEntry, 'subject' | 'bpId'>[] {
  const differs = (...fields: (keyof Partner)[]): boolean =>
    fields.some((field) => !isDeepStrictEqual(before[field], after[field]));
  const entries: [changed: boolean, entry: Omit<NewAuditEntry, 'subject' | 'bpId'>][] = [
    [differs('name', 'contact'), { action: 'DESCRIBED' }],
    [differs('suspended'), { action: after.suspended ? 'SUSPENDED' : 'RESUMED' }],
    [differs('maxInboundBytes'), { action: 'QUOTA_SET', maxInboundBytes: after.maxInboundBytes }],
    [differs('messageTypes'), { action: 'TYPES_SET', messageTypes: after.messageTypes }],
    [differs('closed'), { action: after.closed ? 'CLOSED' : 'REOPENED' }],
  ];
  return entries.flatMap(([changed, entry]) => (changed ? [entry] : []));
}

@Injectable()
export class PartnerRepository {
  constructor(private readonly database: Database) {}

  list(after: string, size: number, withClosed: boolean): Promise<PartnerRow[]> {
    const sql = partnersWhere('bp_id > $1 AND ($3 OR bp_id NOT IN (SELECT bp_id FROM partner WHERE closed))');
    return this.database.read((manager) => manager.query<PartnerRow[]>(sql, [after, size, withClosed]));
  }

  async find(bpId: string): Promise<PartnerRow | undefined> {
    return (
      await this.database.read((manager) => manager.query<PartnerRow[]>(partnersWhere('bp_id = $1'), [bpId, 1]))
    )[0];
  }

  /** Whether it was created, or has polled or uploaded. Being published to does not count. */
  isKnown(bpId: string): Promise<boolean> {
    return this.database.read(
      async (manager) =>
        (await manager.existsBy(PartnerEntity, { bpId })) ||
        manager.existsBy(TallyEntity, { bpId, direction: 'inbound' }),
    );
  }

  /** Of the partners that have any. */
  rules(): Promise<PartnerRule[]> {
    return this.database.read((manager) =>
      manager
        .createQueryBuilder(PartnerEntity, 'p')
        .select(['p.bpId', 'p.suspended', 'p.closed', 'p.maxInboundBytes', 'p.messageTypes'])
        .where('suspended OR closed OR max_inbound_bytes IS NOT NULL OR message_types IS NOT NULL')
        .getMany(),
    );
  }

  /** Creates the partner if need be. What changes is audited in the same commit, if there is an actor. */
  async update(bpId: string, wanted: PartnerChange, actor?: Actor): Promise<void> {
    await this.database.transaction(async (manager) => {
      await manager.createQueryBuilder().insert().into(PartnerEntity).values({ bpId }).orIgnore().execute();
      const before = await manager.findOneOrFail(PartnerEntity, {
        where: { bpId },
        lock: { mode: 'pessimistic_write' },
      });
      const after = { ...before, ...wanted };
      await manager.update(PartnerEntity, { bpId }, after);
      if (!actor) return;
      for (const entry of auditOf(before, after))
        await manager.insert(AuditEntity, { ...entry, bpId, subject: actor.subject, name: actor.name });
    });
  }

  /** In the order of the ids, so that replicas cannot deadlock. */
  async recordPolls(polls: { bpId: string; at: Date }[]): Promise<void> {
    const upsert = `
      INSERT INTO partner (bp_id, last_poll_at) SELECT * FROM json_to_recordset($1) AS poll ("bpId" text, at timestamptz) ORDER BY 1
      ON CONFLICT (bp_id) DO UPDATE SET last_poll_at = greatest(partner.last_poll_at, excluded.last_poll_at)`;
    await this.database.write((manager) => manager.query(upsert, [JSON.stringify(polls)]));
  }

  async waitingInboundBytes(bpId: string): Promise<number> {
    const tally = await this.database.read((manager) => manager.findOneBy(TallyEntity, { bpId, direction: 'inbound' }));
    return tally?.waitingBytes ?? 0;
  }

  async countOverdue(direction: Direction): Promise<number> {
    return (await this.database.read((manager) => manager.sum(TallyEntity, 'overdue', { direction }))) ?? 0;
  }
}
