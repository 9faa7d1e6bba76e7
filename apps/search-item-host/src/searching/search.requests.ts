import { RequestShape, wholeNumber, type InputOf } from '@waypost/http';
import { z } from 'zod';
import { cursor } from './cursor.js';

const LONGEST_QUERY = 1024;
export const MOST_ITEMS = 100;

export const searchRequest = new RequestShape({
  path: { type: z.string().describe('The origin type of an index type.') },
  query: {
    q: z
      .string()
      .trim()
      .max(LONGEST_QUERY, `is over the limit of ${LONGEST_QUERY} characters`)
      .optional()
      .describe("OpenSearch's `simple_query_string`, on `data`. Every word must match. Without it, every item does."),
    size: wholeNumber().default(20).describe(`The most items to list; 20 unless given, and at most ${MOST_ITEMS}.`),
    after: cursor.optional().describe('The `next` of the page before.'),
  },
  strict: true,
});

export type SearchInput = InputOf<typeof searchRequest>;

/** Leaves out what a document has beside the search item. */
export const searchItem = z.object({
  origin: z.looseObject({
    id: z.string(),
    version: z.string(),
    created: z.string(),
    modified: z.string(),
    bp_id: z.string().optional(),
    tenant: z.string().optional(),
    reference: z.record(z.string(), z.string()).optional(),
  }),
  data: z.looseObject({}),
});

export const searchPage = z.object({
  items: z.array(searchItem),
  total: z.int().describe('How many items the caller may see that match, on all pages.'),
  next: z.string().optional().describe('The `after` of the next page, if there is one.'),
});

export type SearchPage = z.output<typeof searchPage>;
