import { Inject, Injectable } from '@nestjs/common';
import { Database, indexedStatement, type Statement } from '@waypost/database';
import { SETTINGS } from '@waypost/service';
import type { Settings } from '../../settings.js';
import { OUTBOUND_AVAILABLE } from './availability.js';
import { Batcher } from './batcher.js';
import { nameOf, select } from './columns.js';
import { ID, OUTBOUND_DESCRIPTION, type ListedMessage } from './message.entities.js';

/** Each has an index, and so has each combination, on a hash of its values in this order. */
const FILTERS = ['topicName', 'groupId', 'partnerTopic', 'partnerExternalReference'] satisfies (keyof ListedMessage)[];
type Filter = (typeof FILTERS)[number];

export interface Poll extends Partial<Record<Filter, string>> {
  bpId: string;
  lastMessageId?: string;
  size: number;
  /** Without it, an unknown cursor stands for the beginning. */
  cursorMustExist?: boolean;
}

export const UNKNOWN_CURSOR = Symbol('unknown cursor');
export type Page = ListedMessage[] | typeof UNKNOWN_CURSOR;
export type NextPiece = () => Promise<ListedMessage[]>;
type Row = { n: number } & (ListedMessage | { messageId: null });

/** A shared statement gives each poll this many messages at most, so that a long page delays no neighbour. */
const SHARED_PAGE = 32;
/** The rest of a long list is read in pieces, so that its size does not decide the memory. */
export const PIECE = 128;

/** Lists outbound messages. Concurrent polls with the same kinds of filter share one statement. */
@Injectable()
export class PollRepository {
  private readonly byFilters = new Map<string, { sql: Statement<Row>; batcher: Batcher<Poll, Page> }>();

  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly database: Database,
  ) {}

  /** The start of the list. */
  list(poll: Poll): Promise<Page> {
    return this.forFilters(poll).batcher.submit(poll);
  }

  /** Reads what follows the start piece by piece, if anything can. An empty piece is the end. */
  rest(poll: Poll, start: ListedMessage[]): NextPiece | undefined {
    if (start.length < SHARED_PAGE || poll.size <= SHARED_PAGE) return undefined;
    let [lastMessageId, size] = [start.at(-1)?.messageId, poll.size - start.length];
    return async () => {
      if (lastMessageId === undefined || size <= 0) return [];
      const further = { ...poll, size, lastMessageId, cursorMustExist: true };
      const [page] = await this.listAll(this.forFilters(poll).sql, [further], PIECE);
      const piece = Array.isArray(page) ? page : [];
      [lastMessageId, size] = [piece[PIECE - 1]?.messageId, size - PIECE];
      return piece;
    };
  }

  private forFilters(poll: Poll): { sql: Statement<Row>; batcher: Batcher<Poll, Page> } {
    const filters = FILTERS.filter((filter) => poll[filter] !== undefined);
    let entry = this.byFilters.get(filters.join());
    if (!entry) {
      const sql = listStatement(filters);
      const limits = { maxItems: 256, concurrency: 2, maxWaitMs: this.settings.datasource.timeout };
      entry = { sql, batcher: new Batcher((polls) => this.listAll(sql, polls, SHARED_PAGE), limits) };
      this.byFilters.set(filters.join(), entry);
    }
    return entry;
  }

  private async listAll(sql: Statement<Row>, polls: Poll[], limit: number): Promise<Page[]> {
    const pages: Page[] = polls.map(() => []);
    for (const row of await this.database.run(sql, [JSON.stringify(polls), limit])) {
      const page = pages[row.n];
      if (row.messageId === null) pages[row.n] = UNKNOWN_CURSOR;
      else if (Array.isArray(page)) page.push(row);
    }
    return pages;
  }
}

/** Gives no row for a poll that finds nothing, and one empty row for a poll whose cursor must exist and does not. */
function listStatement(filters: Filter[]): Statement<Row> {
  return indexedStatement(`
    SELECT (poll.ordinality - 1)::int AS n, ${select({ ...ID, ...OUTBOUND_DESCRIPTION })}
    FROM ROWS FROM (json_to_recordset($1) AS (
      "bpId" text, "lastMessageId" uuid, size int, "cursorMustExist" boolean ${filters.map((name) => `, "${name}" text`).join('')}
    )) WITH ORDINALITY AS poll
    LEFT JOIN LATERAL (SELECT id, last_position FROM mailbox WHERE bp_id = poll."bpId" LIMIT 1) box ON true
    LEFT JOIN LATERAL (
      SELECT position FROM outbound_message WHERE mailbox_id = box.id AND message_id = poll."lastMessageId" LIMIT 1
    ) cursor ON true
    LEFT JOIN LATERAL (
      SELECT * FROM outbound_message m
      WHERE box.last_position > coalesce(cursor.position, 0)
        AND (cursor.position IS NOT NULL OR poll."cursorMustExist" IS NOT TRUE)
        AND m.mailbox_id = box.id AND m.position > coalesce(cursor.position, 0) AND ${matching(filters)}
      ORDER BY m.position LIMIT least(poll.size, $2::int)
    ) m ON true
    WHERE m.message_id IS NOT NULL OR (poll."cursorMustExist" AND cursor.position IS NULL)
    ORDER BY poll.ordinality, m.position`);
}

/** The available messages that have the poll's values. */
function matching(filters: Filter[]): string {
  const [stored, wanted] = [filters.map((name) => `m.${nameOf(name)}`), filters.map((name) => `poll."${name}"`)];
  if (filters.length === 0) return OUTBOUND_AVAILABLE;
  if (filters.length === 1) return `${OUTBOUND_AVAILABLE} AND ${stored.join()} = ${wanted.join()}`;
  const hashOf = (values: string[]): string =>
    values.reduce((seed, value) => `hashtextextended(${value}, ${seed})`, '0');
  // While the table is empty, any index looks as good as another. All others need `NOT swept`, which CASE hides from the
  // planner. The values themselves are compared there too, since equal hashes prove nothing.
  return `swept::int = 0 AND ${stored.map((column) => `${column} IS NOT NULL`).join(' AND ')}
    AND ${hashOf(stored)} = ${hashOf(wanted)}
    AND CASE WHEN (${stored.join()}) = (${wanted.join()}) THEN ${OUTBOUND_AVAILABLE} END`;
}
