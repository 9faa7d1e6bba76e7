import { RequestShape, wholeNumber, type InputOf } from '@waypost/http';
import { z } from 'zod';

export const changesRequest = new RequestShape({
  query: {
    type: z.string().optional().describe('Only changes of this origin type.'),
    after: z
      .string()
      .regex(/^\d{1,18}(-\d{1,18})?$/, 'must be the position of a change')
      .optional()
      .describe('The position of the last change that was handled. Without it, the feed starts with every object.'),
    size: wholeNumber().default(1000).describe('The most changes to list; 1000 unless given.'),
  },
  headers: { prefer: z.string().optional().describe('`wait=N` holds an empty answer back for up to N seconds.') },
  strict: true,
});

export type ChangesInput = InputOf<typeof changesRequest>;

export const changePage = z.object({
  changes: z.array(
    z.object({
      position: z.string().describe('The `after` of the next request. The number at its start grows with each change.'),
      type: z.string(),
      id: z.string(),
      version: z.string().optional().describe('The current version, unless the object is deleted.'),
      deleted: z.boolean(),
    }),
  ),
});

export type ChangePage = z.output<typeof changePage>;
