import { Injectable } from '@nestjs/common';
import { Database, readStatement } from '@waypost/database';
import { STATUSES, type Status } from '../../transitions.js';
import { optional, select, text, time, type RowOf } from '../tables/columns.js';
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
  scanFailure,
  scanStatus,
  SENDER,
} from '../tables/message.entities.js';
import { mailboxOf, matchesSql, reachSql, type Bind, type Search } from './search-sql.js';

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
  inbound: { scanStatus, scanFailure, threat: optional(text) },
};

export type StatusRow = RowOf<typeof SHARED> &
  Partial<RowOf<typeof OWN.outbound & typeof OWN.inbound>> & {
    direction: Direction;
    bpId: string;
    storedAt: Date;
    /** Its place in the order of searches. */
    cursor: string;
  };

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

  /** Leaves out what was erased. Only a message whose payload is gone can be, so no other is looked up. */
  async countSince(direction: Direction, status: Status, from: Date): Promise<number> {
    const { name, byStatus, owner } = TABLES[direction];
    const sql = `
      SELECT count(*)::int FROM ${byStatus} s WHERE status = $1 AND stored_at >= $2 AND (ended_at IS NULL OR (
        SELECT erased_at IS NULL FROM ${name} WHERE ${owner} = s.${owner} AND message_id = s.message_id))`;
    const [row] = await this.database.read((manager) => manager.query<{ count: number }[]>(sql, [status, from]));
    return row?.count ?? 0;
  }

  /** Newest first. */
  search(direction: Direction, search: Search): Promise<StatusRow[]> {
    return this.query((bind) => `SELECT ${columnsOf(direction)} ${matchesSql(direction, search, bind)}`);
  }

  /** The time back to which this search reads about so many messages. Nothing if it has fewer left to read. */
  async reachOf(direction: Direction, search: Search, rows: number): Promise<Date | undefined> {
    const [row] = await this.query<{ reach: Date | null }>((bind) => reachSql(direction, search, bind, rows));
    return row?.reach ?? undefined;
  }

  private query<Row>(sqlWith: (bind: Bind) => string): Promise<Row[]> {
    const values: unknown[] = [];
    const sql = sqlWith((value) => `$${values.push(value)}`);
    return this.database.read((manager) => manager.query(sql, values));
  }
}
