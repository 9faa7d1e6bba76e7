import { z } from 'zod';

export const INDEXES = '/api/indexes';

export const indexList = z.object({
  indexes: z.array(
    z.looseObject({
      name: z.string(),
      type: z.string(),
      majorVersion: z.number(),
      minorVersion: z.number(),
      state: z.string(),
      aliases: z.array(z.string()),
      behind: z.number(),
      lagSeconds: z.number(),
      failed: z.number(),
      problem: z.string().optional(),
    }),
  ),
});

export type Index = z.output<typeof indexList>['indexes'][number];
