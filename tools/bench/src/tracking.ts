import { send, sql } from '@waypost/testing';
import { z } from 'zod';
import type { Exchange } from './exchange.js';
import { withRoomyDatabase } from './filters.js';
import { median, millisecondsOf, paired, report, type Plan } from './measure.js';
import { clients, compare } from './neighbours/scenario.js';

const MAILBOXES = 1000;
const CALLS = 200;
const list = z.array(z.unknown());
const counted = z.object({ counts: z.array(z.object({ count: z.number() })) });
const answer = z.object({ messages: list.optional(), partners: list.optional() });

/**
 * A hundred messages a day for each of 1,000 partners, so that more messages are more days, and each search finds as
 * many in either table. Half are waiting, and each has a reference of its own.
 */
async function withTrackedMessages(count: number): Promise<Exchange> {
  const exchange = await withRoomyDatabase({ 'messageexchange.overdue-after': '100d' });
  await sql(
    exchange.databaseUrl,
    `INSERT INTO mailbox (bp_id, last_position) SELECT 'p' || n, ${count / MAILBOXES} FROM generate_series(0, ${MAILBOXES - 1}) n ORDER BY n;
     INSERT INTO outbound_message (mailbox_id, message_id, position, sent_at, expires_at, size, message_type, content_type,
       topic_name, partner_external_reference, sha256, payload, status, tracked)
     SELECT n % ${MAILBOXES} + 1, gen_random_uuid(), n / ${MAILBOXES} + 1, date_trunc('day', now(), 'UTC') - (n + 1) * interval '864 ms',
       now() + interval '14 days', 1, 'order', 'application/xml', 't', 'r' || n, sha256('x'), 'x',
       (ARRAY['WAITING', 'ACKNOWLEDGED', 'WAITING', 'DOWNLOADED'])[n / ${MAILBOXES} % 4 + 1], true
     FROM generate_series(${count - 1}, 0, -1) n;
     INSERT INTO tally (bp_id, direction, waiting, waiting_bytes) SELECT bp_id, 'outbound', last_position / 2, last_position / 2 FROM mailbox`,
  );
  await sql(exchange.databaseUrl, 'VACUUM ANALYZE');
  return exchange;
}

export async function searches({ rounds }: Plan): Promise<void> {
  const [many, few] = [2_000_000, 200_000];
  const [large, small] = await Promise.all([withTrackedMessages(many), withTrackedMessages(few)]);
  const day = (ago: number): string => new Date(Date.now() - ago * 86_400_000).toISOString().slice(0, 10);
  const oneDay = (ago: number): string => `from=${day(ago + 1)}&to=${day(ago)}`;
  const cases: [name: string, found: number, path: (n: number, count: number) => string][] = [
    ['A search by reference', 1, (n, count) => `outbound?partnerExternalReference=r${(n * 7919) % count}`],
    ['A search by status', 100, () => 'outbound?status=WAITING'],
    ['A search by a status that no message has', 0, () => 'outbound?status=REJECTED'],
    [
      'A search by partner and day',
      100,
      (n, count) => `outbound?bpId=p${(n * 37) % MAILBOXES}&${oneDay(n % (count / 100_000))}`,
    ],
    ['The list of 1,000 partners', MAILBOXES, () => 'partners'],
  ];
  for (const [name, found, path] of cases) {
    let asked = 0;
    const calls = CALLS / (found === MAILBOXES ? 10 : 1);
    const timeOn =
      ({ service, applicationToken }: Exchange, count: number) =>
      async () => {
        const total = await millisecondsOf(async () => {
          for (let call = 0; call < calls; call++) {
            const url = `${service.url}/api/internal/v3/${path(asked++, count)}`;
            const { messages, partners } = answer.parse(
              (await send(url, { headers: { authorization: applicationToken } })).json,
            );
            if ((messages ?? partners)?.length !== found) throw new Error(`${url} did not find ${found}.`);
          }
        });
        return total / calls;
      };
    report(
      `${name} among 2,000,000, beside 200,000`,
      'ms',
      await paired(rounds, timeOn(large, many), timeOn(small, few)),
    );
  }
  await dailyCounts(rounds, large, many);
}

/** Beside the database's own count of the same rows. A replica keeps a busy day's counts, so each round has a new one. */
async function dailyCounts(
  rounds: number,
  { service, applicationToken, databaseUrl }: Exchange,
  count: number,
): Promise<void> {
  const ask = async (): Promise<void> => {
    const { json } = await send(`${service.url}/api/internal/v3/daily-counts?days=30`, {
      headers: { authorization: applicationToken },
    });
    if (counted.parse(json).counts.reduce((sum, row) => sum + row.count, 0) !== count)
      throw new Error('The counts do not add up.');
  };
  const kept: number[] = [];
  const first = async (): Promise<number> => {
    await service.program.stop().then(() => service.start());
    const time = await millisecondsOf(ask);
    kept.push(await millisecondsOf(ask));
    return time;
  };
  const plain = `SELECT date_trunc('day', sent_at), status, count(*) FROM outbound_message GROUP BY 1, 2`;
  const pairs = await paired(rounds, first, () => millisecondsOf(() => sql(databaseUrl, plain)));
  report(
    "The chart's counts of 2,000,000, beside one GROUP BY",
    'ms',
    pairs,
    `${Math.round(median(kept))} ms while they are kept`,
  );
}

/** A text that matches nothing reads every message, two seconds at a time. */
export async function textSearch(plan: Plan): Promise<void> {
  const exchange = await withTrackedMessages(2_000_000);
  const ask = async (query: string): Promise<string | undefined> => {
    const headers = { authorization: exchange.applicationToken };
    const { json } = await send(`${exchange.service.url}/api/internal/v3/outbound?${query}`, { headers });
    return z.object({ messages: list.length(0), next: z.string().optional() }).parse(json).next;
  };
  const readAll = async (after?: string): Promise<void> => {
    const next = await ask(`q=nowhere${after ? `&after=${after}` : ''}`);
    if (next) await readAll(next);
  };
  console.log(`A text that none of 2,000,000 has is ruled out in ${Math.round(await millisecondsOf(readAll))} ms`);
  await compare(
    {
      abuse: 'four searches for such a text',
      probe: {
        url: `${exchange.service.url}/api/partner/v4/messages?size=10`,
        headers: { authorization: exchange.partnerToken(1), 'bp-id': 'p1' },
      },
      abusive: clients(4, 2000, () => ask('q=nowhere')),
      benign: clients(4, 2000, () => ask('partnerExternalReference=nowhere')),
    },
    plan,
  );
}
