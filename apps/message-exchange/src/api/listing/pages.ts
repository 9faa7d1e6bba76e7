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

interface Shape<Row> {
  /** The field of the answer that holds the list. */
  name: string;
  size: number;
  after?: string;
  cursorOf: (row: Row) => string;
  show: (row: Row) => object;
}

/** `isFirst` tells a feed whether it may wait. */
type Reader<Result> = (piece: { after?: string; size: number }, isFirst: boolean) => Promise<Result>;

interface Listing<Row> extends Shape<Row> {
  list: Reader<Row[]>;
}

interface Page<Row> extends Shape<Row> {
  /** With `pausedAt`, the page ends after these rows, and the next one starts there. */
  read: Reader<{ rows: Row[]; pausedAt?: string }>;
  /** The answer's other fields, if there is more. */
  onward: (next: string) => object;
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
  search<Row>(response: ServerResponse, { list, ...shape }: Listing<Row>): Promise<void> {
    const share = callerOf(response.req).key;
    return this.send(response, share, {
      ...shape,
      read: async (...piece) => ({ rows: await this.shares.searches.run(share, () => list(...piece)) }),
      onward: (next) => ({ next }),
    });
  }

  feed<Row>(response: ServerResponse, { list, ...shape }: Listing<Row>): Promise<void> {
    return this.send(response, callerOf(response.req).key, {
      ...shape,
      read: async (...piece) => ({ rows: await list(...piece) }),
      onward: () => ({}),
    });
  }

  async send<Row>(response: ServerResponse, share: CallerKey, page: Page<Row>): Promise<void> {
    const claim = this.memory.open(share);
    try {
      const { items, next } = await this.read(page, share, (size) => claim.resize(size * BYTES_PER_CHARACTER));
      const more = JSON.stringify(next ? page.onward(next) : {}).slice(1, -1);
      const text = `{"${page.name}":[${items.join()}]${more && `,${more}`}}`;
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
    { size: wanted, after, read, cursorOf, show }: Page<Row>,
    caller: CallerKey,
    hold: (characters: number) => void,
  ): Promise<{ items: string[]; next?: string }> {
    const size = this.polls.size(wanted);
    const items: string[] = [];
    for (let characters = 0; ;) {
      const count = Math.min(size - items.length, PIECE_ROWS);
      const { rows, pausedAt } = await read({ after, size: count + 1 }, items.length === 0);
      let taken = 0;
      for (const row of rows.slice(0, count)) {
        if (characters > PAGE_CHARACTERS) break;
        const item = JSON.stringify(show(row));
        items.push(item);
        [after, characters, taken] = [cursorOf(row), characters + item.length, taken + 1];
      }
      hold(characters);
      if (taken === rows.length) return { items, next: pausedAt };
      if (items.length === size || characters > PAGE_CHARACTERS) return { items, next: after };
      await takeTurn(caller);
    }
  }
}
