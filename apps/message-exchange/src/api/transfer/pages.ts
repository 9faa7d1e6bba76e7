import type { ServerResponse } from 'node:http';
import { Inject, Injectable } from '@nestjs/common';
import { callerOf } from '@waypost/auth';
import { streamBody } from '@waypost/http';
import { FairSlots, MemoryBudget, SETTINGS } from '@waypost/service';
import type { Settings } from '../../settings.js';
import { Polls } from './polls.js';

/** A search that matches little can read many rows, so searches leave most of the pool to polls and writes. */
const SEARCHES_AT_ONCE = 2;
/** A character of a page is held in its row, in the text and in the bytes for the socket. */
export const BYTES_PER_CHARACTER = 5;

interface Search<Row> {
  /** The field of the answer that holds the list. */
  name: string;
  size: number;
  list: (size: number) => Promise<Row[]>;
  cursorOf: (row: Row) => string;
  show: (row: Row) => object;
}

/** Answers with one page of a search or a feed. Until it has been read, it counts against the caller's share of memory. */
@Injectable()
export class Pages {
  private readonly searches = new FairSlots(SEARCHES_AT_ONCE);

  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly memory: MemoryBudget,
    private readonly polls: Polls,
  ) {}

  /** One row more is asked for, to tell whether there is a next page. */
  async search<Row>(
    response: ServerResponse,
    search: Search<Row>,
    share = shareOfApplication(response),
  ): Promise<void> {
    const size = this.polls.size(search.size);
    const rows = await this.searches.run(share, async () => (response.destroyed ? [] : search.list(size + 1)));
    const last = rows.length > size ? rows[size - 1] : undefined;
    const page = { [search.name]: rows.slice(0, size).map(search.show), next: last && search.cursorOf(last) };
    return this.send(response, page, share);
  }

  /** It does not wait for room, since the page is in memory already. */
  async send(response: ServerResponse, page: object, share = shareOfApplication(response)): Promise<void> {
    const text = JSON.stringify(page);
    const claim = this.memory.open(share);
    claim.resize(text.length * BYTES_PER_CHARACTER);
    try {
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
}

function shareOfApplication({ req }: ServerResponse): string {
  return `application ${callerOf(req).subject}`;
}
