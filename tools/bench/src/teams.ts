import { generateKeyPairSync } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchFolder, send, sql } from '@waypost/testing';
import { z } from 'zod';
import { INTERNAL_API, startExchange, type Exchange } from './exchange.js';
import { withRoomyDatabase } from './filters.js';
import { lifeOn, livesPerSecond } from './life.js';
import { median, millisecondsOf, paired, report, type Plan } from './measure.js';

const POLLS = 300;
const oneMessage = z.object({ messages: z.tuple([z.object({ position: z.string() })]) });
const noMessage = z.object({ messages: z.tuple([]) });

/** Twenty teams, of which the last is that of the benchmarks' application. */
const TEAMS = Array.from({ length: 20 }, (_, n) =>
  n < 19
    ? { name: `team${n}`, clients: [`app${n}`], messageTypes: [`type${n}`] }
    : { name: 'own', clients: ['test'], messageTypes: ['order', 'offer'] },
);

export async function lifeWithTeams({ rounds }: Plan): Promise<void> {
  const keyFile = join(scratchFolder(), 'evidence.pem');
  writeFileSync(
    keyFile,
    generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey.export({ type: 'pkcs8', format: 'pem' }),
  );
  const [on, off] = [
    await startExchange({ 'messageexchange.teams': TEAMS, 'messageexchange.evidence.key-file': keyFile }),
    await startExchange(),
  ];
  const pairs = await paired(
    rounds,
    () => lifeOn(on).then(livesPerSecond),
    () => lifeOn(off).then(livesPerSecond),
  );
  report("A message's whole life with teams and evidence, beside without", 'lives/s', pairs);
}

/** The team's only entry is the first one, so its cursor stays before all the others. They have one type, which tempts the planner most. */
async function withEntriesOfOthers(count: number): Promise<Exchange> {
  const exchange = await withRoomyDatabase({ 'messageexchange.teams': TEAMS });
  await sql(
    exchange.databaseUrl,
    `INSERT INTO inbound_message (message_id, received_at, expires_at, size, scan_status, feed_positions, bp_id, message_type, content_type, sha256, payload)
     SELECT lpad(to_hex(n), 32, '0')::uuid, now(), now() + interval '14 days', 1, 'NOT_SCANNED', ARRAY[n], 'p' || n % 50,
       CASE n WHEN 1 THEN 'order' ELSE 'type0' END, 'application/xml', sha256('x'), 'x'
     FROM generate_series(1, ${count + 1}) n;
     INSERT INTO feed_entry (position, message_id, bp_id, message_type, scan_status)
     SELECT feed_positions[1], message_id, bp_id, message_type, scan_status FROM inbound_message;
     UPDATE feed SET last_position = ${count + 1}`,
  );
  await sql(exchange.databaseUrl, 'VACUUM ANALYZE');
  return exchange;
}

export async function teamFeed({ rounds }: Plan): Promise<void> {
  const [large, small] = await Promise.all([withEntriesOfOthers(2_000_000), withEntriesOfOthers(200_000)]);
  const timeOn =
    ({ service, applicationToken }: Exchange) =>
    async (): Promise<number> => {
      const read = async (after?: string): Promise<unknown> =>
        (await send(service.url + INTERNAL_API, { headers: { authorization: applicationToken }, query: { after } }))
          .json;
      const [{ position }] = oneMessage.parse(await read()).messages;
      const times = [];
      for (let count = 0; count < POLLS; count++)
        times.push(await millisecondsOf(async () => noMessage.parse(await read(position))));
      return median(times);
    };
  report(
    "A team's feed before 2,000,000 entries of others, beside 200,000",
    'ms',
    await paired(rounds, timeOn(large), timeOn(small)),
  );
}
