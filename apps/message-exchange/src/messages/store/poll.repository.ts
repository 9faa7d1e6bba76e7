import { Inject, Injectable } from '@nestjs/common';
import { Database, indexedStatement, type Statement } from '@waypost/database';
import { FairSlots, SETTINGS, takeTurn } from '@waypost/service';
import type { Settings } from '../../settings.js';
import { OUTBOUND_AVAILABLE } from './availability.js';
import { Batcher } from './batcher.js';
import { nameOf, select } from './columns.js';
import { DETAILS, ID, OUTBOUND_DESCRIPTION, type ListedMessage } from './message.entities.js';

/** Each has an index, and so has each combination, on a hash of its values in this order. */
const FILTERS = ['topicName', 'groupId', 'partnerTopic', 'partnerExternalReference'] satisfies (keyof ListedMessage)[];
type Filter = (typeof FILTERS)[number];

export interface Poll extends Partial<Record<Filter, string>> {
  bpId: string;
  lastMessageId?: string;
  size: number;
  details?: boolean;
  /** Without it, an unknown cursor stands for the beginning. */
  cursorMustExist?: boolean;
}

export const UNKNOWN_CURSOR = Symbol('unknown cursor');
/** `fillsPage` marks the message with which a page has reached one of its limits, so that more may follow. */
export type PagedMessage = ListedMessage & { fillsPage: boolean };
export type Page = PagedMessage[] | typeof UNKNOWN_CURSOR;
type Row = { n: number } & (PagedMessage | { messageId: null });

interface PageLimits {
  messages: number;
  /** The message that goes over this is the last. */
  metadataBytes: number;
}

/** What a shared statement gives each poll at most, so that a long page delays no neighbour. */
const SHARED_PAGE: PageLimits = { messages: 32, metadataBytes: 4096 };
/** The rest of a long list is read in pieces, so that its size decides neither the memory nor the longest step. */
export const PIECE: PageLimits = { messages: 128, metadataBytes: 65_536 };
const PIECES_AT_ONCE = 2;

/** Lists outbound messages. Concurrent polls with the same kinds of filter share one statement. */
@Injectable()
export class PollRepository {
  private readonly byFilters = new Map<string, { sql: Statement<Row>; batcher: Batcher<Poll, Page> }>();
  private readonly pieces = new FairSlots(PIECES_AT_ONCE);

  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly database: Database,
  ) {}

  /** The start of the list. */
  list(poll: Poll): Promise<Page> {
    return this.forFilters(poll).batcher.submit(poll);
  }

  /** What follows the start, if anything can. */
  rest(poll: Poll, start: PagedMessage[]): AsyncIterable<ListedMessage[]> | undefined {
    return start.at(-1)?.fillsPage && poll.size > start.length ? this.piecesAfter(poll, start) : undefined;
  }

  private async *piecesAfter(poll: Poll, start: PagedMessage[]): AsyncGenerator<ListedMessage[]> {
    for (let last = start.at(-1), size = poll.size - start.length; last?.fillsPage && size > 0;) {
      const further = { ...poll, size, lastMessageId: last.messageId, cursorMustExist: true };
      await takeTurn(poll.bpId);
      const [piece] = await this.pieces.run(poll.bpId, () => this.listAll(this.forFilters(poll).sql, [further], PIECE));
      if (!Array.isArray(piece) || piece.length === 0) return;
      yield piece;
      last = piece.at(-1);
      size -= piece.length;
    }
  }

  private forFilters(poll: Poll): { sql: Statement<Row>; batcher: Batcher<Poll, Page> } {
    const filters = FILTERS.filter((filter) => poll[filter] !== undefined);
    const kind = `${filters.join()} ${poll.details ? 'with details' : ''}`;
    let entry = this.byFilters.get(kind);
    if (!entry) {
      const sql = listStatement(filters, poll.details);
      const limits = { maxItems: 256, concurrency: 2, maxWaitMs: this.settings.datasource.timeout };
      entry = { sql, batcher: new Batcher((polls) => this.listAll(sql, polls, SHARED_PAGE), limits) };
      this.byFilters.set(kind, entry);
    }
    return entry;
  }

  private async listAll(sql: Statement<Row>, polls: Poll[], limits: PageLimits): Promise<Page[]> {
    const pages: Page[] = polls.map(() => []);
    for (const row of await this.database.run(sql, [JSON.stringify(polls), limits.messages, limits.metadataBytes])) {
      const page = pages[row.n];
      if (row.messageId === null) pages[row.n] = UNKNOWN_CURSOR;
      else if (Array.isArray(page)) page.push(row);
    }
    return pages;
  }
}

/** Gives no row for a poll that finds nothing, and one empty row for a poll whose cursor must exist and does not. */
function listStatement(filters: Filter[], details = false): Statement<Row> {
  return indexedStatement(`
    SELECT (poll.ordinality - 1)::int AS n, ${select({ ...ID, ...OUTBOUND_DESCRIPTION, ...(details && DETAILS) })},
      m.rank = $2::int OR m.metadata_so_far > $3::int AS "fillsPage"
    FROM ROWS FROM (json_to_recordset($1) AS (
      "bpId" text, "lastMessageId" uuid, size int, "cursorMustExist" boolean ${filters.map((name) => `, "${name}" text`).join('')}
    )) WITH ORDINALITY AS poll
    LEFT JOIN LATERAL (SELECT id, last_position FROM mailbox WHERE bp_id = poll."bpId" LIMIT 1) box ON true
    LEFT JOIN LATERAL (
      SELECT position FROM outbound_message WHERE mailbox_id = box.id AND message_id = poll."lastMessageId" LIMIT 1
    ) cursor ON true
    LEFT JOIN LATERAL (
      SELECT *, row_number() OVER page AS rank, sum(coalesce(octet_length(metadata), 0)) OVER page AS metadata_so_far
      FROM outbound_message m
      WHERE box.last_position > coalesce(cursor.position, 0)
        AND (cursor.position IS NOT NULL OR poll."cursorMustExist" IS NOT TRUE)
        AND m.mailbox_id = box.id AND m.position > coalesce(cursor.position, 0) AND ${matching(filters)}
      WINDOW page AS (ORDER BY m.position ROWS UNBOUNDED PRECEDING)
      ORDER BY m.position LIMIT least(poll.size, $2::int)
    ) m ON m.metadata_so_far - coalesce(octet_length(m.metadata), 0) <= $3::int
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
