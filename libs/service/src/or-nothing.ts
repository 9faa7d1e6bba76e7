import { setTimeout as sleep } from 'node:timers/promises';

const PATIENCE_MS = 2000;

/** For a metric that is measured at each scrape, which must not hang, or fail, with the database. */
export function orNothing<Value>(measuring: Promise<Value>): Promise<Value | undefined> {
  return Promise.race([measuring.catch(() => undefined), sleep(PATIENCE_MS, undefined, { ref: false })]);
}
