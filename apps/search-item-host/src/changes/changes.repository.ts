import { Injectable } from '@nestjs/common';
import { Database, readStatement, writeStatement } from '@waypost/database';

export interface Change {
  /** Decimal digits. */
  position: string;
  type: string;
  id: string;
  /** Null for a deletion. */
  version: string | null;
  ageMs: number;
}

const COLUMNS = `position, origin_type AS type, origin_id AS id, version,
  extract(epoch FROM now() - changed_at)::float8 * 1000 AS "ageMs"`;

/** With an equality on the type, the planner could read all types by position and filter. A row comparison rules that out. */
export const changesOfType = (type: string, after: string): string =>
  `object_change WHERE (origin_type, position) > (${type}, ${after}) AND origin_type <= ${type}`;

const OF_ALL = readStatement<[after: string, size: number], Change>(
  'list-changes',
  `SELECT ${COLUMNS} FROM object_change WHERE position > $1 ORDER BY position LIMIT $2`,
);
const OF_TYPE = readStatement<[after: string, size: number, type: string], Change>(
  'list-changes-of-type',
  `SELECT ${COLUMNS} FROM ${changesOfType('$3', '$1')} ORDER BY origin_type, position LIMIT $2`,
);
const HEAD = readStatement<[], { head: string }>('last-change', 'SELECT last_change() AS head');

const STANDING = readStatement<
  [after: string, since: string, type: string | undefined],
  { unknown: boolean; expired: boolean }
>(
  'standing-of-position',
  `
  SELECT greatest($1::bigint, $2::bigint) > last_change()
      OR EXISTS (SELECT FROM change_gap WHERE $1 BETWEEN first_position AND last_position OR $2 BETWEEN first_position AND last_position) AS unknown,
    EXISTS (SELECT FROM forgotten_deletion WHERE origin_type = coalesce($3, origin_type) AND position > greatest($1, $2)) AS expired`,
);

/** An index that has not got so far would keep those objects for ever. Without its fingerprint, it is replaced. */
const FORGET = writeStatement<[olderThanMs: number, limit: number], { count: number }>(
  'forget-deletions',
  `
  WITH gone AS (
    DELETE FROM object_change WHERE ctid = ANY (ARRAY(
      SELECT ctid FROM object_change WHERE version IS NULL AND changed_at < now() - $1::float8 * interval '1 millisecond'
      ORDER BY changed_at LIMIT $2 FOR UPDATE SKIP LOCKED))
    RETURNING origin_type, position
  ), latest AS (
    SELECT origin_type, max(position) AS position FROM gone GROUP BY origin_type ORDER BY origin_type
  ), noted AS (
    INSERT INTO forgotten_deletion SELECT * FROM latest
    ON CONFLICT (origin_type) DO UPDATE SET position = greatest(forgotten_deletion.position, excluded.position)
  ), outdated AS (
    UPDATE search_index i SET fingerprint = NULL FROM latest
    WHERE i.origin_type = latest.origin_type AND greatest(i.position, i.start_position) < latest.position
  )
  SELECT count(*)::int FROM gone`,
  { indexesOnly: false },
);

@Injectable()
export class ChangesRepository {
  constructor(private readonly database: Database) {}

  list(type: string | undefined, after: string, size: number): Promise<Change[]> {
    return type === undefined ? this.database.run(OF_ALL, after, size) : this.database.run(OF_TYPE, after, size, type);
  }

  /** The last position that is visible. */
  async head(): Promise<string> {
    return (await this.database.run(HEAD))[0]?.head ?? '0';
  }

  /** Whether this history of the database never gave a position out, or has forgotten a deletion after it and `since`. */
  async standingOf(type: string | undefined, after: string, since = '0'): Promise<'unknown' | 'expired' | undefined> {
    const [row] = await this.database.run(STANDING, after, since, type);
    return row?.unknown ? 'unknown' : row?.expired ? 'expired' : undefined;
  }

  /** Returns how many it forgot. */
  async forgetDeletions(olderThanMs: number, limit: number): Promise<number> {
    return (await this.database.run(FORGET, olderThanMs, limit))[0]?.count ?? 0;
  }
}
