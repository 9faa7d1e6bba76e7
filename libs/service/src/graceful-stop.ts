import type { Server, ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import type { INestApplication } from '@nestjs/common';
import { BackgroundLoops, type Shutdown } from '@waypost/concurrency';
import { stopTracing } from '@waypost/tracing';
import { log } from './log.js';

const IDLE_CHECK_MS = 50;
const LOOPS_GRACE_MS = 1000;
const CLOSING_GRACE_MS = 2000;
const SPANS_GRACE_MS = 2000;

/** Takes no new connection, lets requests under way finish, stops the background work, sends the last spans and exits. */
export async function stopGracefully(
  app: INestApplication<Server>,
  shutdown: Shutdown,
  loops: BackgroundLoops,
  graceMs: number,
): Promise<void> {
  if (shutdown.signal.aborted) return;
  log.info('stopping');
  const server = app.getHttpServer();
  server.prependListener('request', (_, response: ServerResponse) => response.setHeader('connection', 'close'));
  const closed = new Promise((resolve) => server.close(resolve));
  shutdown.begin();

  setInterval(() => server.closeIdleConnections(), IDLE_CHECK_MS);
  const overdue = setTimeout(() => {
    log.warn('breaking off the requests that outlasted svc.server.shutdown-grace');
    server.closeAllConnections();
  }, graceMs);
  await closed;
  clearTimeout(overdue);

  // Background work is safe to cut off at any point, so a dependency that hangs need not be waited for.
  await Promise.race([loops.stop(), sleep(LOOPS_GRACE_MS)]);
  await Promise.race([app.close(), sleep(CLOSING_GRACE_MS)]);
  await Promise.race([stopTracing(), sleep(SPANS_GRACE_MS)]);
  process.exit(0);
}
