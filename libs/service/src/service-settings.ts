import { duration, integer, port, section, text } from '@waypost/settings';
import { z } from 'zod';

/** Injection token of a service's validated settings. */
export const SETTINGS = Symbol('settings');

const logLevel = z.enum(['debug', 'info', 'warn', 'error'], 'must be debug, info, warn or error');

/** With a slash before it and none after it, however it was written. */
const contextPath = text()
  .trim()
  .transform((path) => `/${path}`.replace(/^\/\//, '/').replace(/\/$/, ''))
  .refine((path) => /^(\/[\w~-][\w.~-]*)*$/.test(path), 'must be a path of letters, digits and _ . ~ -, such as /b2b')
  .refine((path) => !/^\/(health|metrics)(\/|$)/i.test(path), 'must not start with /health or /metrics');

export const serviceSettings = {
  server: section({
    host: text().trim().default('0.0.0.0').describe('The address to listen on.'),
    port: port().default(8080).describe('The port to listen on.'),
    contextPath: contextPath
      .default('')
      .describe('A prefix for every route except health and metrics, such as `/b2b`.'),
    shutdownGrace: duration(3600).default(25_000).describe('How long requests may go on after SIGTERM.'),
  }),
  dataDir: text()
    .default('./data')
    .describe("The folder for the exchange's payload files and the contract service's git mirrors."),
  log: section({
    level: text()
      .trim()
      .toLowerCase()
      .pipe(logLevel)
      .default('info')
      .describe(
        '`debug`, `info`, `warn` or `error`. The exchange logs an ordinary read only at `debug`, or when the read has a `traceparent`.',
      ),
  }),
};

export const limitSettings = {
  /** PostgreSQL cannot index a much longer value. */
  maxValueBytes: integer(64, 2048)
    .default(1024)
    .describe('The longest value in a path, a query or a header, in bytes of UTF-8. A longer value gets 400.'),
  maxNesting: integer(8, 1000)
    .default(500)
    .describe(
      'How deeply XML, JSON and schemas may nest. A deeper request gets 400, and a deeper schema counts as unreadable.',
    ),
  bodyIdleTimeout: duration(3600)
    .default(60_000)
    .describe(
      'How long an upload may send nothing before it gets 408, and how long a download may take nothing before it is closed. Outside Linux, a download must take about a megabyte in this time.',
    ),
};

export const jsonLimitSettings = {
  ...limitSettings,
  maxJsonBytes: integer(1024, 100_000_000)
    .default(5_000_000)
    .describe('The largest JSON body. A larger body gets 413.'),
};

export type ServiceSettings = z.output<z.ZodObject<typeof serviceSettings>>;
