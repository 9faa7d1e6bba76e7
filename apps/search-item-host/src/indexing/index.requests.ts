import { RequestShape, wholeNumber, type InputOf } from '@waypost/http';
import { z } from 'zod';

export const requests = {
  list: new RequestShape({ strict: true }),
  rebuild: new RequestShape({
    query: { type: z.string().describe('The origin type of a configured index type.') },
    strict: true,
  }),
  failures: new RequestShape({
    path: { name: z.string().describe('The `name` of an index, from `GET /api/indexes`.') },
    query: {
      after: z.string().optional().describe('The last id of the page before.'),
      size: wholeNumber().default(100).describe('The most to list; 100 unless given, and at most 1000.'),
    },
    strict: true,
  }),
};

export type IndexInput<Route extends keyof typeof requests> = InputOf<(typeof requests)[Route]>;

const indexStatus = z.object({
  name: z.string(),
  type: z.string(),
  majorVersion: z.int(),
  minorVersion: z.int(),
  state: z
    .enum(['FILLING', 'HELD', 'LIVE', 'RETIRED'])
    .describe(
      'An index is `LIVE` once it has an alias, `HELD` while one is kept from it, and `RETIRED` shortly before it is deleted.',
    ),
  aliases: z.array(z.string()),
  behind: z.int().describe('Changes that have not been sent to it, counted up to 10,000,000.'),
  lagSeconds: z.int().describe('How long the oldest of them has waited.'),
  failed: z.int().describe('Documents that could not be projected, or were refused.'),
  problem: z.string().optional().describe('Why it cannot be written to, or is held.'),
});

export type IndexStatus = z.output<typeof indexStatus>;
export const indexList = z.object({ indexes: z.array(indexStatus) });

export const failurePage = z.object({
  documents: z.array(
    z.object({ id: z.string(), version: z.string(), cause: z.string(), attempts: z.int(), retryAt: z.iso.datetime() }),
  ),
  next: z.string().optional().describe('The `after` of the next page, if there is one.'),
});
