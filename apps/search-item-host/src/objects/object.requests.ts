import { RequestShape, requiredText, wholeNumber, type InputOf } from '@waypost/http';
import { z } from 'zod';

/** An id and a version together must fit in one index entry. */
export const key = requiredText(1024);
const type = z.string().describe('The origin type of a configured index type.');
const objectPath = { type, id: key };
const flag = z.stringbool({ error: 'must be true or false' }).optional();

export const requests = {
  write: new RequestShape({ path: objectPath }),
  writeMany: new RequestShape({ path: { type }, strict: true }),
  remove: new RequestShape({
    path: objectPath,
    query: {
      purge: flag.describe('With `true`, the versions are erased too.'),
      final: flag.describe('With `true` and `purge`, writes of this id are refused for as long as deletions are kept.'),
    },
    keepEmpty: ['purge', 'final'],
  }),
  list: new RequestShape({
    path: { type },
    query: {
      after: z.string().optional().describe('The last id of the page before.'),
      size: wholeNumber().default(1000).describe('The most ids to list; 1000 unless given.'),
    },
  }),
};

export type ObjectInput<Route extends keyof typeof requests> = InputOf<(typeof requests)[Route]>;

export const idPage = z.object({
  ids: z.array(z.string()),
  next: z.string().optional().describe('The `after` of the next page, if there is one.'),
});

export const bulkResults = z.object({
  results: z.array(
    z.object({
      id: z.string(),
      status: z.int().describe('What a `PUT` of this object would have answered: 201, 400, 409 or 410.'),
      code: z.string().optional().describe('Why it was refused.'),
      detail: z.string().optional().describe('With 400, the field that is wrong.'),
    }),
  ),
});
