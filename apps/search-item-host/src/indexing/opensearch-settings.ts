import { certificateFile, duration, httpUrl, integer, section, text } from '@waypost/settings';
import type { z } from 'zod';

export const openSearchSettings = section({
  url: httpUrl().optional(),
  username: text().optional(),
  password: text().optional(),
  caFile: certificateFile().optional(),
  indexPrefix: text()
    .trim()
    .regex(/^[a-z\d][a-z\d_.-]{0,39}$/, 'must be up to 40 small letters, digits, dots, dashes and underscores')
    .transform((prefix) => prefix.replace(/-+$/, ''))
    .default('waypost'),
  timeout: duration(3600).default(30_000),
  retireAfter: duration().default(600_000),
  maxFailedPercent: integer(0, 100).default(1),
})
  .refine(({ username, password }) => !username === !password, {
    path: ['password'],
    error: 'and username go together',
  })
  .refine(({ url, username, caFile }) => url ?? !(username ?? caFile), { path: ['url'], error: 'is required' });

export type OpenSearchSettings = z.output<typeof openSearchSettings>;
