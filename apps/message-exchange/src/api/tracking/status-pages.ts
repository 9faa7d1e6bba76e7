import type { ServerResponse } from 'node:http';
import { Injectable } from '@nestjs/common';
import { callerOf } from '@waypost/auth';
import { z } from 'zod';
import { timeOfCursor } from '../../messages/store/searching/search-cursor.js';
import type { Direction } from '../../messages/store/tables/directions.js';
import { Searches, type SearchRequest } from '../../tracking/searches.js';
import { Pages } from '../listing/pages.js';
import { next } from '../listing/search-fields.js';
import { moment, statusOf, type partnerStatus } from './status-document.js';

/** How long one request reads for a text. */
const TEXT_SEARCH_MS = 2000;

export function statusPage(document: typeof partnerStatus): z.ZodObject {
  return z.object({
    messages: z.array(document),
    next,
    searchedUntil: moment
      .optional()
      .describe('With `q` and `next`: every match that was stored later has been listed.'),
  });
}

/** Answers with one page of a search for messages. */
@Injectable()
export class StatusPages {
  constructor(
    private readonly searches: Searches,
    private readonly pages: Pages,
  ) {}

  send(
    response: ServerResponse,
    direction: Direction,
    search: SearchRequest,
    document: typeof partnerStatus,
    share = callerOf(response.req).key,
  ): Promise<void> {
    const deadline = performance.now() + TEXT_SEARCH_MS;
    return this.pages.send(response, share, {
      name: 'messages',
      size: search.size,
      after: search.after,
      read: (piece) => this.searches.find(direction, { ...search, ...piece }, callerOf(response.req), share, deadline),
      cursorOf: ({ cursor }) => cursor,
      show: (row) => statusOf(row, document),
      onward: (next) => ({ next, searchedUntil: search.q && timeOfCursor(next) }),
    });
  }
}
