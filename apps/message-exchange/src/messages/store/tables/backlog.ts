import { readStatement, type Statement } from '@waypost/database';
import type { Backlog } from '../../../backlog-metrics.js';

/** How many `rows` there are, and how long ago the earliest `since` of them is. It runs at every scrape. */
export function backlogOf(name: string, rows: string, since: string): Statement<[], Backlog> {
  return readStatement(
    `${name}-backlog`,
    `SELECT count(*)::int AS size, coalesce(extract(epoch FROM now() - min(${since})), 0)::float8 AS age FROM ${rows}`,
  );
}
