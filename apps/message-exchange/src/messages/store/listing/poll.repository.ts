import { Injectable } from '@nestjs/common';
import { Batcher, CallerKey, FairSlots, takeTurn } from '@waypost/concurrency';
import { Database, readStatement, type Statement } from '@waypost/database';
import { OUTBOUND_AVAILABLE } from '../tables/availability.js';
import { list, nameOf, select } from '../tables/columns.js';
import { DETAILS, ID, OUTBOUND_DESCRIPTION, type ListedMessage } from '../tables/message.entities.js';
import { PoolShares } from '../tables/pool-shares.js';

/** Each has an index. A poll is answered from that of its first filter, so the ones that usually match least come first. */
const FILTERS = ['partnerExternalReference', 'groupId', 'partnerTopic', 'topicName'] satisfies (keyof ListedMessage)[];
type Filter = (typeof FILTERS)[number];

export interface Poll extends Partial<Record<Filter, string>> {
  bpId: string;
  lastMessageId?: string;
  size: number;
  details?: boolean;
  /** Leaves out the messages that have a receipt. */
  unanswered?: boolean;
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

type Listing = Statement<[polls: string, messages: number, metadataBytes: number], Row>;

/** Gives no row for a poll that finds nothing, and one empty row for a poll whose cursor must exist and does not. */
function listingBy(indexed?: Filter): Listing {
  const matches = FILTERS.map((name) => {
    const equal = `m.${nameOf(name)} = poll."${name}"`;
    return name === indexed ? equal : `(poll."${name}" IS NULL OR ${equal})`;
  });
  const details = list(
    DETAILS,
    (key, { name, read = String }) => `CASE WHEN poll.details THEN ${read(`m.${name}`)} END AS "${key}"`,
  );
  return readStatement(
    indexed ? `poll-by-${nameOf(indexed).replaceAll('_', '-')}` : 'poll',
    `
    SELECT (poll.ordinality - 1)::int AS n, ${select({ ...ID, ...OUTBOUND_DESCRIPTION })},
      ${details},
      m.rank = $2::int OR m.metadata_so_far > $3::int AS "fillsPage"
    FROM ROWS FROM (json_to_recordset($1) AS (
      "bpId" text, "lastMessageId" uuid, size int, "cursorMustExist" boolean, details boolean, unanswered boolean,
      ${FILTERS.map((name) => `"${name}" text`).join(', ')}
    )) WITH ORDINALITY AS poll
    LEFT JOIN LATERAL (SELECT id FROM mailbox_name WHERE bp_id = poll."bpId" LIMIT 1) box ON true
    LEFT JOIN LATERAL (
      SELECT position FROM outbound_message WHERE mailbox_id = box.id AND message_id = poll."lastMessageId" LIMIT 1
    ) cursor ON true
    LEFT JOIN LATERAL (
      SELECT *, row_number() OVER page AS rank, sum(coalesce(octet_length(metadata), 0)) OVER page AS metadata_so_far
      FROM outbound_message m
      WHERE (cursor.position IS NOT NULL OR poll."cursorMustExist" IS NOT TRUE)
        AND m.mailbox_id = box.id AND m.position > coalesce(cursor.position, 0) AND ${OUTBOUND_AVAILABLE}
        AND (poll.unanswered IS NOT TRUE OR m.answered_at IS NULL)
        AND ${matches.join('\n AND ')}
      WINDOW page AS (ORDER BY m.position ROWS UNBOUNDED PRECEDING)
      ORDER BY m.position LIMIT least(poll.size, $2::int)
    ) m ON m.metadata_so_far - coalesce(octet_length(m.metadata), 0) <= $3::int
    WHERE m.message_id IS NOT NULL OR (poll."cursorMustExist" AND cursor.position IS NULL)
    ORDER BY poll.ordinality, m.position`,
  );
}

const UNFILTERED = listingBy();
const BY_FILTER = FILTERS.map((filter) => ({ filter, sql: listingBy(filter) }));

const listingFor = (poll: Poll): Listing =>
  BY_FILTER.find(({ filter }) => poll[filter] !== undefined)?.sql ?? UNFILTERED;

/** Whether the poll may have to pass over many messages that its index lists. */
const isNarrow = (poll: Poll): boolean =>
  poll.unanswered === true || FILTERS.filter((filter) => poll[filter] !== undefined).length > 1;

/** Lists outbound messages. Concurrent polls that one index answers share a statement. */
@Injectable()
export class PollRepository {
  private readonly shared = new Map<Listing, Batcher<Poll, Page>>();
  private readonly pieces = new FairSlots(PIECES_AT_ONCE);

  constructor(
    private readonly database: Database,
    private readonly shares: PoolShares,
  ) {}

  /** The start of the list. */
  list(poll: Poll): Promise<Page> {
    if (isNarrow(poll)) return this.listAlone(poll, SHARED_PAGE);
    const sql = listingFor(poll);
    const batcher =
      this.shared.get(sql) ??
      this.database.batcher((polls) => this.listAll(sql, polls, SHARED_PAGE), { maxItems: 256 });
    this.shared.set(sql, batcher);
    return batcher.submit(poll);
  }

  /** What follows the start, if anything can. */
  rest(poll: Poll, start: PagedMessage[]): AsyncIterable<ListedMessage[]> | undefined {
    return start.at(-1)?.fillsPage && poll.size > start.length ? this.piecesAfter(poll, start) : undefined;
  }

  private async *piecesAfter(poll: Poll, start: PagedMessage[]): AsyncGenerator<ListedMessage[]> {
    for (let last = start.at(-1), size = poll.size - start.length; last?.fillsPage && size > 0;) {
      await takeTurn(CallerKey.partner(poll.bpId));
      const piece = await this.listAlone(
        { ...poll, size, lastMessageId: last.messageId, cursorMustExist: true },
        PIECE,
      );
      if (piece === UNKNOWN_CURSOR || piece.length === 0) return;
      yield piece;
      last = piece.at(-1);
      size -= piece.length;
    }
  }

  private async listAlone(poll: Poll, limits: PageLimits): Promise<Page> {
    const slots = isNarrow(poll) ? this.shares.narrowPolls : this.pieces;
    const [page = []] = await slots.run(CallerKey.partner(poll.bpId), () =>
      this.listAll(listingFor(poll), [poll], limits),
    );
    return page;
  }

  private async listAll(sql: Listing, polls: Poll[], limits: PageLimits): Promise<Page[]> {
    const pages: Page[] = polls.map(() => []);
    for (const row of await this.database.run(sql, JSON.stringify(polls), limits.messages, limits.metadataBytes)) {
      const page = pages[row.n];
      if (row.messageId === null) pages[row.n] = UNKNOWN_CURSOR;
      else if (Array.isArray(page)) page.push(row);
    }
    return pages;
  }
}
