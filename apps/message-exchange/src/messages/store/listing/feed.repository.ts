import { Injectable } from '@nestjs/common';
import { Database, readStatement, type Statement } from '@waypost/database';
import { INBOUND_AVAILABLE } from '../tables/availability.js';
import { select, time, type RowOf } from '../tables/columns.js';
import { ANNOUNCEMENT, DESCRIPTION, DIGEST, ID, TRACE } from '../tables/message.entities.js';

export interface FeedQuery {
  /** A position, in decimal digits. */
  after: string;
  size: number;
  bpId?: string;
  messageType?: string;
}

const ANNOUNCED = { ...ID, ...DESCRIPTION, ...DIGEST, ...TRACE, receivedAt: time };
export type FeedEntry = RowOf<typeof ANNOUNCEMENT & typeof ANNOUNCED>;

/** Selects the first `$1` of the `entries` whose messages meet the condition. */
export const firstEntries = (entries: string, condition = 'true'): string => `
  SELECT ${select(ANNOUNCEMENT, 'e')}, ${select(ANNOUNCED)}
  FROM (SELECT * FROM feed_entry WHERE ${entries}) e,
    LATERAL (SELECT * FROM inbound_message WHERE message_id = e.message_id LIMIT 1) m
  WHERE ${condition} ORDER BY e.position LIMIT $1`;

type Values = [size: number, after: string, bpId: string | undefined, messageType: string | undefined];

/** Each filter has its own statement, and so its own plan. A filter that is not used is passed as null. */
const listing = (name: string, partner: string, type: string): Statement<Values, FeedEntry> =>
  readStatement(name, firstEntries(`position > $2 AND ${partner} AND ${type}`, INBOUND_AVAILABLE));

const OF_ALL = listing('list-feed', '$3::text IS NULL', '$4::text IS NULL');
const OF_PARTNER = listing('list-feed-of-partner', 'bp_id = $3', '($4::text IS NULL OR message_type = $4)');
const OF_TYPE = listing('list-feed-of-type', '$3::text IS NULL', 'message_type = $4');

/** The announcements of inbound messages, in order. */
@Injectable()
export class FeedRepository {
  constructor(private readonly database: Database) {}

  list({ after, size, bpId, messageType }: FeedQuery): Promise<FeedEntry[]> {
    const sql = bpId !== undefined ? OF_PARTNER : messageType !== undefined ? OF_TYPE : OF_ALL;
    return this.database.run(sql, size, after, bpId, messageType);
  }
}
