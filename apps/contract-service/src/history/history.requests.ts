import { RequestShape, wholeNumber } from '@waypost/http';
import { z } from 'zod';
import { environment, name } from '../names.js';
import { ACTIONS } from './history.entity.js';

export const MAX_PAGE = 1000;

export const historyRequest = new RequestShape({
  query: {
    appName: name.optional(),
    env: environment.optional(),
    after: z
      .string()
      .regex(/^\d{1,18}$/, 'must be the value of next in an earlier answer')
      .optional()
      .describe('The `next` of the page before.'),
    size: wholeNumber().default(100).describe(`More than ${MAX_PAGE} count as ${MAX_PAGE}.`),
  },
  strict: true,
});

export const historyPage = z.object({
  entries: z.array(
    z.object({
      action: z.enum(ACTIONS),
      appName: z.string(),
      appVersion: z.string().optional(),
      environment: z.string().optional(),
      user: z.string().optional(),
      contract: z
        .object({ messageType: z.string(), messageTypeVersion: z.string(), topic: z.string(), role: z.string() })
        .optional()
        .describe('The one that was deleted.'),
      started: z.boolean().optional().describe('Of a cancelled reservation: whether its pods may have run.'),
      reason: z.string().optional().describe('Of a waiver.'),
      at: z.iso.datetime(),
    }),
  ),
  next: z.string().optional().describe('Present if there are older entries.'),
});
export type HistoryPage = z.output<typeof historyPage>;
