import { Injectable } from '@nestjs/common';
import { Database, readStatement } from '@waypost/database';
import type { ScanStatus } from '@waypost/kafka';
import { STATUSES, type Status } from '../../transitions.js';
import { nameOf, optional, select, text, time, type RowOf } from '../tables/columns.js';
import { ofPartner, perDirection, TABLES, type Direction, type MessageKey } from '../tables/directions.js';
import {
  COPY,
  DESCRIPTION,
  DIGEST,
  FILE,
  ID,
  PAYLOAD,
  PROGRESS,
  RECEIVERS,
  scanStatus,
  SENDER,
} from '../tables/message.entities.js';

const SHARED = {
  ...ID,
  ...DESCRIPTION,
  ...FILE,
  ...SENDER,
  ...RECEIVERS,
  ...DIGEST,
  ...PROGRESS,
  expiresAt: optional(time),
  key: PAYLOAD.key,
};
const OWN = {
  outbound: { topicName: text, groupId: optional(text), ...COPY },
  inbound: { scanStatus, threat: optional(text) },
};

export type StatusRow = RowOf<typeof SHARED> &
  Partial<RowOf<typeof OWN.outbound & typeof OWN.inbound>> & {
    direction: Direction;
    bpId: string;
    storedAt: Date;
    /** Its place in the order of searches, as `<microseconds>_<id>_<mailbox>`. */
    cursor: string;
  };

const EQUALITY_FILTERS = ['messageId', 'partnerExternalReference', 'topicName', 'groupId', 'scanStatus'] as const;

export interface Search extends Partial<Record<(typeof EQUALITY_FILTERS)[number], string>> {
  bpId?: string;
  /** Without it, all types. */
  types?: string[];
  status?: Status;
  scanStatus?: ScanStatus;
  from?: Date;
  to?: Date;
  after?: string;
  size: number;
}

const mailboxOf = (direction: Direction, table: string): string =>
  direction === 'outbound' ? `${table}.mailbox_id` : '0::bigint';

function columnsOf(direction: Direction): string {
  const { storedAt, bpId } = TABLES[direction];
  return `${select({ ...SHARED, ...OWN[direction] })},
    '${direction}' AS direction, ${bpId} AS "bpId", m.${storedAt} AS "storedAt",
    concat_ws('_', (extract(epoch FROM m.${storedAt}) * 1000000)::bigint, m.message_id, ${mailboxOf(direction, 'm')}) AS cursor`;
}

const FIND = perDirection((direction) =>
  readStatement<[messageId: string, bpId: string | undefined], StatusRow>(
    `find-${direction}-status`,
    `
    SELECT ${columnsOf(direction)} FROM ${TABLES[direction].name} m
    WHERE message_id = $1 AND status <> 'FORGOTTEN'
      AND ${direction === 'outbound' ? ofPartner(direction, '$2') : '($2::text IS NULL OR bp_id = $2)'}`,
  ),
);

/**
 * An id, a reference or a group has an index on the messages. Any other search reads each status from the table by
 * status, and merges them. `bind` turns a value into a parameter.
 */
function searchSql(direction: Direction, search: Search, bind: (value: unknown) => string): string {
  const { name, byStatus, owner, ownerOf, storedAt } = TABLES[direction];
  const isByStatus = !(search.messageId ?? search.partnerExternalReference ?? search.groupId);
  const [first, at] = isByStatus ? ['s', 's.stored_at'] : ['m', `m.${storedAt}`];
  const order = (table: string, time: string): string[] => [time, `${table}.message_id`, mailboxOf(direction, table)];
  const newest = (table: string, time: string): string =>
    `ORDER BY ${order(table, time).join(' DESC, ')} DESC LIMIT ${search.size}`;
  const statuses = `${bind(search.status ? [search.status] : STATUSES)}::text[]`;
  const [microseconds, afterId, afterMailbox] = search.after?.split('_') ?? [];
  const conditions = [
    isByStatus ? 's.status = wanted' : `m.status = ANY (${statuses})`,
    ...EQUALITY_FILTERS.map((filter) => search[filter] && `${first}.${nameOf(filter)} = ${bind(search[filter])}`),
    search.types && `${first}.message_type = ANY (${bind(search.types)})`,
    search.bpId && `${first}.${owner} = ${ownerOf(bind(search.bpId))}`,
    // The primary key starts with the mailbox, so an id alone is looked up in each.
    direction === 'outbound' &&
      search.messageId &&
      !search.bpId &&
      'm.mailbox_id = ANY (ARRAY(SELECT id FROM mailbox_name))',
    search.from && `${at} >= ${bind(search.from)}`,
    search.to && `${at} < ${bind(search.to)}`,
    search.after &&
      `(${order(first, at).join()}) < ('epoch'::timestamptz + ${bind(microseconds)} * interval '1 microsecond', ${bind(afterId)}, ${bind(afterMailbox)})`,
  ];
  const source = isByStatus
    ? `${byStatus} s, LATERAL (SELECT * FROM ${name} WHERE ${owner} = s.${owner} AND message_id = s.message_id LIMIT 1) m`
    : `${name} m`;
  return `SELECT ${columnsOf(direction)} FROM ${isByStatus ? `unnest(${statuses}) wanted, LATERAL` : ''} (
      SELECT m.* FROM ${source} WHERE ${conditions.filter(Boolean).join(' AND ')} ${newest(first, at)}
    ) m ${newest('m', `m.${storedAt}`)}`;
}

@Injectable()
export class StatusRepository {
  constructor(private readonly database: Database) {}

  async find({ direction, bpId, messageId }: MessageKey): Promise<StatusRow | undefined> {
    return (await this.database.run(FIND[direction], messageId, bpId))[0];
  }

  /** Of the messages that were stored on one day in UTC. It reads their entries in the table by status, and no others. */
  countByStatus(direction: Direction, day: string): Promise<{ status: Status; count: number }[]> {
    const sql = `
      SELECT wanted AS status, count FROM unnest($1::text[]) wanted, LATERAL (
        SELECT count(*)::int FROM ${TABLES[direction].byStatus}
        WHERE status = wanted AND stored_at >= $2 AND stored_at < $2 + interval '24 hours') counted
      WHERE count > 0`;
    return this.database.read((manager) => manager.query(sql, [STATUSES, `${day}T00:00:00Z`]));
  }

  async countSince(direction: Direction, status: Status, from: Date): Promise<number> {
    const sql = `SELECT count(*)::int FROM ${TABLES[direction].byStatus} WHERE status = $1 AND stored_at >= $2`;
    const [row] = await this.database.read((manager) => manager.query<{ count: number }[]>(sql, [status, from]));
    return row?.count ?? 0;
  }

  /** Newest first. */
  search(direction: Direction, search: Search): Promise<StatusRow[]> {
    const values: unknown[] = [];
    const sql = searchSql(direction, search, (value) => `$${values.push(value)}`);
    return this.database.read((manager) => manager.query(sql, values));
  }
}
