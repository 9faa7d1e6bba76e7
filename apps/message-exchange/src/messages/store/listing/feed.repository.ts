import { Injectable } from '@nestjs/common';
import { Database, readStatement } from '@waypost/database';
import { INBOUND_AVAILABLE } from '../tables/availability.js';
import { select, time, type RowOf } from '../tables/columns.js';
import { ANNOUNCEMENT, DESCRIPTION, DIGEST, ID, TRACE } from '../tables/message.entities.js';
import { mergedByType } from './of-types.js';

export interface FeedQuery {
  /** A position, in decimal digits. */
  after: string;
  size: number;
  bpId?: string;
  /** Without it, all types. */
  types?: string[];
  /** Leaves out the messages that have a receipt. */
  unanswered?: boolean;
}

const ANNOUNCED = { ...ID, ...DESCRIPTION, ...DIGEST, ...TRACE, receivedAt: time };
export type FeedEntry = RowOf<typeof ANNOUNCEMENT & typeof ANNOUNCED>;

/** Selects the first `$1` of the `entries` whose messages meet the condition. */
export const firstEntries = (entries: string, condition = 'true', order = 'position'): string => `
  SELECT ${select(ANNOUNCEMENT, 'e')}, ${select(ANNOUNCED)}
  FROM (SELECT * FROM feed_entry WHERE ${entries}) e,
    LATERAL (SELECT * FROM inbound_message WHERE message_id = e.message_id LIMIT 1) m
  WHERE ${condition} ORDER BY e.${order.replace(', ', ', e.')} LIMIT $1`;

/** Each filter has its own statement, and so its own plan. A filter that is not used is passed as null. */
const listing = readStatement<
  [size: number, after: string, bpId: string | undefined, types: string[] | undefined, unanswered: boolean],
  FeedEntry
>;

const LISTED = `${INBOUND_AVAILABLE} AND NOT ($5 AND answered_at IS NOT NULL)`;

const OF_ALL = listing('list-feed', firstEntries('position > $2 AND $3::text IS NULL AND $4::text[] IS NULL', LISTED));
const OF_PARTNER = listing(
  'list-feed-of-partner',
  firstEntries('position > $2 AND bp_id = $3 AND ($4::text[] IS NULL OR message_type = ANY ($4))', LISTED),
);
const OF_TYPES = listing(
  'list-feed-of-types',
  mergedByType('$4', (ofType, order) => firstEntries(`${ofType} AND $3::text IS NULL`, LISTED, order)),
);

/** The announcements of inbound messages, in order. */
@Injectable()
export class FeedRepository {
  constructor(private readonly database: Database) {}

  list({ after, size, bpId, types, unanswered = false }: FeedQuery): Promise<FeedEntry[]> {
    const sql = bpId !== undefined ? OF_PARTNER : types ? OF_TYPES : OF_ALL;
    return this.database.run(sql, size, after, bpId, types, unanswered);
  }
}
