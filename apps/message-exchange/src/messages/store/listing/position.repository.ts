import { Injectable } from '@nestjs/common';
import { Database, readStatement, type Statement } from '@waypost/database';

export type FeedTable = 'feed' | 'status_feed';

interface FeedHead {
  /** Tells this feed from any other, also from that of another exchange. */
  name: string;
  /** Whether the position that was asked about was given out in this history of the database. */
  reached: boolean;
}

/**
 * A feed's counter gets a new row version with every commit, and an open snapshot keeps them all. So the counter is read
 * only for a position beyond every entry.
 */
const headOf = (feed: FeedTable, entries: string): Statement<[position: string], FeedHead> =>
  readStatement(
    `check-${feed.replace('_', '-')}-position`,
    `
    SELECT name, NOT EXISTS (
        SELECT FROM feed_gap gap WHERE feed = '${feed}' AND $1 BETWEEN gap.first_position AND gap.last_position)
      AND CASE WHEN $1 <= (SELECT coalesce(max(position), 0) FROM ${entries}) THEN true
        ELSE $1 <= (SELECT last_position FROM ${feed} WHERE id) END AS reached
    FROM feed_name WHERE feed = '${feed}'`,
  );

const HEADS = { feed: headOf('feed', 'feed_entry'), status_feed: headOf('status_feed', 'status_change') };

@Injectable()
export class PositionRepository {
  constructor(private readonly database: Database) {}

  async head(feed: FeedTable, position: string): Promise<FeedHead> {
    const [head] = await this.database.run(HEADS[feed], position);
    if (!head) throw new Error(`The table feed_name has no row for ${feed}.`);
    return head;
  }
}
