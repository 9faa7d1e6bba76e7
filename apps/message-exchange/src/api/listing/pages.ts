import type { ServerResponse } from 'node:http';
import { Inject, Injectable } from '@nestjs/common';
import { callerOf } from '@waypost/auth';
import { CallerKey, MemoryBudget, takeTurn } from '@waypost/concurrency';
import { streamBody } from '@waypost/http';
import { SETTINGS } from '@waypost/service';
import { PoolShares } from '../../messages/store/tables/pool-shares.js';
import type { Settings } from '../../settings.js';
import { Polls } from './polls.js';

/** A page is read in pieces of so many rows, so that its size decides neither the longest step nor the unclaimed memory. */
const PIECE_ROWS = 500;
/** The row that goes over this is a page's last. */
const PAGE_CHARACTERS = 5_000_000;
/** A character of a list is held in its row, in the text and in the bytes for the socket. */
export const BYTES_PER_CHARACTER = 5;

interface Listing<Row> {
  /** The field of the answer that holds the list. */
  name: string;
  size: number;
  after?: string;
  /** `isFirst` tells a feed whether it may wait. */
  list: (piece: { after?: string; size: number }, isFirst: boolean) => Promise<Row[]>;
  cursorOf: (row: Row) => string;
  show: (row: Row) => object;
}

/** Answers with one page of a search or a feed. Until it has been read, it counts against the caller's share of memory. */
@Injectable()
export class Pages {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly memory: MemoryBudget,
    private readonly polls: Polls,
    private readonly shares: PoolShares,
  ) {}

  /** The answer has `next` if there is more. */
  search<Row>(response: ServerResponse, search: Listing<Row>, share = callerOf(response.req).key): Promise<void> {
    const list: Listing<Row>['list'] = (...piece) => this.shares.searches.run(share, () => search.list(...piece));
    return this.send(response, { ...search, list }, share, true);
  }

  feed<Row>(response: ServerResponse, feed: Listing<Row>): Promise<void> {
    return this.send(response, feed, callerOf(response.req).key, false);
  }

  private async send<Row>(
    response: ServerResponse,
    listing: Listing<Row>,
    share: CallerKey,
    tellsNext: boolean,
  ): Promise<void> {
    const claim = this.memory.open(share);
    try {
      const { items, next } = await this.read(listing, share, (size) => claim.resize(size * BYTES_PER_CHARACTER));
      const text = `{"${listing.name}":[${items.join()}]${tellsNext && next ? `,"next":${JSON.stringify(next)}` : ''}}`;
      const length = Buffer.byteLength(text);
      response.writeHead(200, {
        'content-type': 'application/json',
        'content-length': length,
        'cache-control': 'no-store',
      });
      await streamBody(response, this.settings.limits.bodyIdleTimeout, (write) => write(text));
    } finally {
      claim.release();
    }
  }

  /** Each piece asks for one row more than it takes, to learn whether there is more. */
  private async read<Row>(
    { size: wanted, after, list, cursorOf, show }: Listing<Row>,
    caller: CallerKey,
    hold: (characters: number) => void,
  ): Promise<{ items: string[]; next?: string }> {
    const size = this.polls.size(wanted);
    const items: string[] = [];
    for (let characters = 0; ;) {
      const count = Math.min(size - items.length, PIECE_ROWS);
      const rows = await list({ after, size: count + 1 }, items.length === 0);
      let taken = 0;
      for (const row of rows.slice(0, count)) {
        if (characters > PAGE_CHARACTERS) break;
        const item = JSON.stringify(show(row));
        items.push(item);
        [after, characters, taken] = [cursorOf(row), characters + item.length, taken + 1];
      }
      hold(characters);
      if (taken === rows.length) return { items };
      if (items.length === size || characters > PAGE_CHARACTERS) return { items, next: after };
      await takeTurn(caller);
    }
  }
}
