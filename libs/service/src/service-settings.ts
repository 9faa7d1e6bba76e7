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
    host: text().trim().default('0.0.0.0'),
    port: port().default(8080),
    contextPath: contextPath.default(''),
    shutdownGrace: duration(3600).default(25_000),
  }),
  dataDir: text().default('./data'),
  log: section({ level: text().trim().toLowerCase().pipe(logLevel).default('info') }),
};

export const limitSettings = {
  /** PostgreSQL cannot index a much longer value. */
  maxValueBytes: integer(64, 2048).default(1024),
  maxNesting: integer(8, 1000).default(500),
  bodyIdleTimeout: duration(3600).default(60_000),
};

export const jsonLimitSettings = { ...limitSettings, maxJsonBytes: integer(1024, 100_000_000).default(5_000_000) };

export type ServiceSettings = z.output<z.ZodObject<typeof serviceSettings>>;
