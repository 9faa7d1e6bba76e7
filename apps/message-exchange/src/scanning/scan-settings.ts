import { duration, flag, integer, port, section, text } from '@waypost/settings';

export const scanSettings = section({
  enabled: flag()
    .default(false)
    .describe('Scans every upload with clamd before it can be collected. It needs `clamd.host`.'),
  clamd: section({
    host: text()
      .trim()
      .optional()
      .describe(
        'The host of clamd. Run clamd with `docker/clamd.conf`. With its defaults, clamd calls large and encrypted files clean without scanning them.',
      ),
    port: port().default(3310).describe('The TCP port of clamd.'),
  }),
  concurrency: integer(1, 64)
    .default(4)
    .describe('How many small payloads a replica scans at a time. It scans as many large payloads beside them.'),
  timeout: duration(3600).default(300_000).describe('The longest scan.'),
}).refine(({ enabled, clamd }) => !enabled || clamd.host, {
  path: ['clamd', 'host'],
  error: 'is required when scanning is enabled',
});
