import { Injectable } from '@nestjs/common';
import { Database } from '@waypost/database';
import type { ScanStatus } from '@waypost/kafka';
import { nameOf, optional, select, text, time, type RowOf } from './columns.js';
import { TABLES, type Direction, type MessageKey } from './directions.js';
import { DESCRIPTION, DIGEST, ID, PAYLOAD, PROGRESS, scanStatus, STATUSES, type Status } from './message.entities.js';

const SHARED = { ...ID, ...DESCRIPTION, ...DIGEST, ...PROGRESS, expiresAt: optional(time), key: PAYLOAD.key };
const OWN = { outbound: { topicName: text, groupId: optional(text) }, inbound: { scanStatus, threat: optional(text) } };

export type StatusRow = RowOf<typeof SHARED> &
  Partial<RowOf<typeof OWN.outbound & typeof OWN.inbound>> & {
    direction: Direction;
    bpId: string;
    storedAt: Date;
    /** Its place in the order of searches, as `<microseconds>_<id>_<mailbox>`. */
    cursor: string;
  };

const EQUALITY_FILTERS = [
  'messageId',
  'messageType',
  'partnerExternalReference',
  'topicName',
  'groupId',
  'scanStatus',
] as const;

export interface Search extends Partial<Record<(typeof EQUALITY_FILTERS)[number], string>> {
  bpId?: string;
  status?: Status;
  scanStatus?: ScanStatus;
  from?: Date;
  to?: Date;
  after?: string;
  size: number;
}

@Injectable()
export class StatusRepository {
  constructor(private readonly database: Database) {}

  async find({ direction, bpId, messageId }: MessageKey): Promise<StatusRow | undefined> {
    return (await this.search(direction, { bpId, messageId, size: 1 }))[0];
  }

  /** Of the messages that were stored on one day in UTC. It reads their entries in the index by status, and no others. */
  countByStatus(direction: Direction, day: string): Promise<{ status: Status; count: number }[]> {
    const { name, storedAt } = TABLES[direction];
    const sql = `
      SELECT wanted AS status, count FROM unnest($1::text[]) wanted, LATERAL (
        SELECT count(*)::int FROM ${name} WHERE status = wanted AND ${storedAt} >= $2 AND ${storedAt} < $2 + interval '24 hours') counted
      WHERE count > 0`;
    return this.database.read((manager) => manager.query(sql, [STATUSES, `${day}T00:00:00Z`]));
  }

  async countSince(direction: Direction, status: Status, from: Date): Promise<number> {
    const { name, storedAt } = TABLES[direction];
    const sql = `SELECT count(*)::int FROM ${name} WHERE status = $1 AND ${storedAt} >= $2`;
    const [row] = await this.database.read((manager) => manager.query<{ count: number }[]>(sql, [status, from]));
    return row?.count ?? 0;
  }

  /**
   * Newest first. An id, a reference or a group has an index of its own. Any other search reads each status from the
   * index that starts with it and merges them, which spares every publish two more indexes.
   */
  search(direction: Direction, search: Search): Promise<StatusRow[]> {
    const { entity, storedAt, bpId, ofPartner } = TABLES[direction];
    const [at, id, mailbox] = [
      `m.${storedAt}`,
      'm.message_id',
      direction === 'outbound' ? 'm.mailbox_id' : '0::bigint',
    ];
    const [microseconds, afterId, afterMailbox] = search.after?.split('_') ?? [];
    const statuses = `ARRAY[${(search.status ? [search.status] : STATUSES).map((name) => `'${name}'`).join()}]`;
    const byStatus = !(search.messageId ?? search.partnerExternalReference ?? search.groupId);
    // The primary key starts with the mailbox, so an id alone is looked up in each.
    const inEachMailbox = direction === 'outbound' && search.messageId && !search.bpId;
    const conditions = [
      byStatus ? 'm.status = wanted' : `m.status || '' = ANY (${statuses})`,
      ...EQUALITY_FILTERS.map((filter) => search[filter] && `m.${nameOf(filter)} = :${filter}`),
      search.bpId && ofPartner(':bpId'),
      inEachMailbox && 'm.mailbox_id = ANY (ARRAY(SELECT id FROM mailbox))',
      search.from && `${at} >= :from`,
      search.to && `${at} < :to`,
      search.after &&
        `(${at}, ${id}, ${mailbox}) < ('epoch'::timestamptz + :microseconds * interval '1 microsecond', :afterId, :afterMailbox)`,
    ];
    return this.database.read((manager) => {
      const [newest, values] = manager
        .createQueryBuilder(entity, 'm')
        .select(select({ ...SHARED, ...OWN[direction] }))
        .addSelect([`'${direction}' AS direction`, `${at} AS "storedAt"`, `${mailbox} AS mailbox_id`])
        .addSelect(direction === 'inbound' ? ['m.bp_id'] : [])
        .where(conditions.filter(Boolean).join(' AND '), { ...search, microseconds, afterId, afterMailbox })
        .orderBy({ [at]: 'DESC', [id]: 'DESC', [mailbox]: 'DESC' })
        .limit(search.size)
        .getQueryAndParameters();
      return manager.query<StatusRow[]>(
        `SELECT m.*, ${bpId} AS "bpId",
           concat_ws('_', (extract(epoch FROM "storedAt") * 1000000)::bigint, "messageId", mailbox_id) AS cursor
         FROM ${byStatus ? `unnest(${statuses}) wanted, LATERAL` : ''} (${newest}) m
         ORDER BY "storedAt" DESC, "messageId" DESC, mailbox_id DESC LIMIT ${search.size}`,
        values,
      );
    });
  }
}
