import { certificateFile, duration, httpUrl, integer, section, text } from '@waypost/settings';
import type { z } from 'zod';

export const openSearchSettings = section({
  url: httpUrl()
    .optional()
    .describe('The address of OpenSearch. With it, the host keeps indexes and answers searches.'),
  username: text().optional().describe('The user for basic authentication at OpenSearch.'),
  password: text().optional().describe("That user's password."),
  caFile: certificateFile()
    .optional()
    .describe("A PEM file with the CA of OpenSearch's certificate. Without it, Node's own CAs apply."),
  indexPrefix: text()
    .trim()
    .regex(/^[a-z\d][a-z\d_.-]{0,39}$/, 'must be up to 40 small letters, digits, dots, dashes and underscores')
    .transform((prefix) => prefix.replace(/-+$/, ''))
    .default('waypost')
    .describe(
      'The start of the name of every index and alias. Hosts with different databases need different prefixes.',
    ),
  timeout: duration(3600)
    .default(30_000)
    .describe('The longest wait until OpenSearch begins to answer. A whole request may take twice as long.'),
  retireAfter: duration()
    .default(600_000)
    .describe('How long a replaced index is kept. Keep this longer than a rolling upgrade takes.'),
  maxFailedPercent: integer(0, 100)
    .default(1)
    .describe(
      'A new index does not go live while more than this share of its documents has failed. With 100, it always goes live.',
    ),
})
  .refine(({ username, password }) => !username === !password, {
    path: ['password'],
    error: 'and username go together',
  })
  .refine(({ url, username, caFile }) => url ?? !(username ?? caFile), { path: ['url'], error: 'is required' });

export type OpenSearchSettings = z.output<typeof openSearchSettings>;
