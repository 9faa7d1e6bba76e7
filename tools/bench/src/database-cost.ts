import { childrenOf, cpuSecondsOf, startOwnPostgres } from '@waypost/testing';
import { seed, startExchange } from './exchange.js';
import { paired, report, type Plan } from './measure.js';
import { KIB, STORED, workFor } from './small-messages.js';
import { syncTime } from './sync-time.js';
import { CONNECTIONS, runWrk } from './wrk.js';

/** The processor time that a request costs PostgreSQL: with a statement of its own, and sharing one with others. */
export async function databaseCost({ rounds, seconds }: Plan): Promise<void> {
  const postgres = await startOwnPostgres();
  const exchange = await startExchange({}, postgres.url);
  await seed(exchange.databaseUrl, STORED, KIB.length);
  const usage = (): Map<number, number> =>
    new Map(childrenOf(postgres.program().pid).map((pid) => [pid, cpuSecondsOf(pid)]));
  const costOf = (requests: string[], connections: number) => async (): Promise<number> => {
    const before = usage();
    const { count } = await runWrk({ server: exchange.service, requests }, seconds, connections);
    return ([...usage()].reduce((sum, [pid, used]) => sum + used - (before.get(pid) ?? 0), 0) * 1e6) / count;
  };
  const { poll, publish, upload } = workFor(exchange);
  for (const [work, requests] of Object.entries({ poll, publish, upload })) {
    const pairs = await paired(rounds, costOf(requests, 1), costOf(requests, CONNECTIONS));
    const note = work === 'poll' ? '' : await syncTime();
    report(`The database's CPU for one ${work} alone, beside one of ${CONNECTIONS} at once`, 'µs', pairs, note);
  }
  const filtered = publish.map((request) =>
    request.replace(' HTTP/1.1', '&groupId=g HTTP/1.1\r\npartner-topic: p\r\npartner-external-reference: r'),
  );
  const pairs = await paired(rounds, costOf(filtered, CONNECTIONS), costOf(publish, CONNECTIONS));
  report(
    "The database's CPU for a publish with every filter's value, beside a topic only",
    'µs',
    pairs,
    await syncTime(),
  );
}
