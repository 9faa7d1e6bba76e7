import type { ScanStatus } from '@waypost/kafka';
import { STATUSES, type Status } from '../../transitions.js';
import { nameOf } from '../tables/columns.js';
import { TABLES, type Direction } from '../tables/directions.js';
import { matchesText } from './text-match.js';

const EQUALITY_FILTERS = ['messageId', 'partnerExternalReference', 'topicName', 'groupId', 'scanStatus'] as const;

export interface Search extends Partial<Record<(typeof EQUALITY_FILTERS)[number], string>> {
  bpId?: string;
  /** Without it, all types. */
  types?: string[];
  status?: Status;
  scanStatus?: ScanStatus;
  /** A part of a reference or a file name, or the start of an id. */
  q?: string;
  erased?: boolean;
  from?: Date;
  to?: Date;
  after?: string;
  size: number;
}

/** Turns a value into a parameter. */
export type Bind = (value: unknown) => string;

export const mailboxOf = (direction: Direction, table: string): string =>
  direction === 'outbound' ? `${table}.mailbox_id` : '0::bigint';

/** An id, a reference or a group has an index on the messages. Any other search reads the table by status. */
export function readsByStatus({ messageId, partnerExternalReference, groupId }: Search): boolean {
  return !(messageId ?? partnerExternalReference ?? groupId);
}

const statusesOf = ({ status }: Search, bind: Bind): string => `${bind(status ? [status] : STATUSES)}::text[]`;

/** The conditions that the indexes answer, about `table` and its time of storing. */
function rangeOf(direction: Direction, search: Search, bind: Bind, table: string, at: string): (string | undefined)[] {
  const { owner, ownerOf } = TABLES[direction];
  const [microseconds, afterId, afterMailbox] = search.after?.split('_') ?? [];
  return [
    search.bpId && `${table}.${owner} = ${ownerOf(bind(search.bpId))}`,
    search.from && `${at} >= ${bind(search.from)}`,
    search.to && `${at} < ${bind(search.to)}`,
    search.after &&
      `(${at}, ${table}.message_id, ${mailboxOf(direction, table)}) < ('epoch'::timestamptz + ${bind(microseconds)} * interval '1 microsecond', ${bind(afterId)}, ${bind(afterMailbox)})`,
  ];
}

/** The `FROM` clause and what follows it, for the newest matches as `m`. It reads each status apart, and merges them. */
export function matchesSql(direction: Direction, search: Search, bind: Bind): string {
  const { name, byStatus, owner, storedAt } = TABLES[direction];
  const isByStatus = readsByStatus(search);
  const [first, at] = isByStatus ? ['s', 's.stored_at'] : ['m', `m.${storedAt}`];
  const newest = (table: string, time: string): string =>
    `ORDER BY ${time} DESC, ${table}.message_id DESC, ${mailboxOf(direction, table)} DESC LIMIT ${search.size}`;
  const statuses = statusesOf(search, bind);
  const conditions = [
    isByStatus ? 's.status = wanted' : `m.status = ANY (${statuses})`,
    ...EQUALITY_FILTERS.map((filter) => search[filter] && `${first}.${nameOf(filter)} = ${bind(search[filter])}`),
    search.types && `${first}.message_type = ANY (${bind(search.types)})`,
    search.q && matchesText(search.q, bind),
    search.erased !== undefined && `m.erased_at IS ${search.erased ? 'NOT NULL' : 'NULL'}`,
    // Only a message whose payload is gone can be erased, which spares looking the others up.
    isByStatus && search.erased && 's.ended_at IS NOT NULL',
    // The primary key starts with the mailbox, so an id alone is looked up in each.
    direction === 'outbound' &&
      search.messageId &&
      !search.bpId &&
      'm.mailbox_id = ANY (ARRAY(SELECT id FROM mailbox_name))',
    ...rangeOf(direction, search, bind, first, at),
  ];
  const source = isByStatus
    ? `${byStatus} s, LATERAL (SELECT * FROM ${name} WHERE ${owner} = s.${owner} AND message_id = s.message_id LIMIT 1) m`
    : `${name} m`;
  return `FROM ${isByStatus ? `unnest(${statuses}) wanted, LATERAL` : ''} (
      SELECT m.* FROM ${source} WHERE ${conditions.filter(Boolean).join(' AND ')} ${newest(first, at)}
    ) m ${newest('m', `m.${storedAt}`)}`;
}

/** How far back a search gets, in whole milliseconds, until it has read `rows` messages of one status. Null if it ends sooner. */
export function reachSql(direction: Direction, search: Search, bind: Bind, rows: number): string {
  const conditions = ['s.status = wanted', ...rangeOf(direction, search, bind, 's', 's.stored_at')];
  return `SELECT date_trunc('milliseconds', max(stored_at)) AS reach FROM unnest(${statusesOf(search, bind)}) wanted, LATERAL (
      SELECT stored_at FROM ${TABLES[direction].byStatus} s WHERE ${conditions.filter(Boolean).join(' AND ')}
      ORDER BY stored_at DESC OFFSET ${rows} LIMIT 1) edge`;
}
