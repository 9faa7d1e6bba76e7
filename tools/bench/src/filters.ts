import { send, sql, startOwnPostgres } from '@waypost/testing';
import { z } from 'zod';
import { PARTNER_API, PARTNERS, seed, seededId, startExchange, type Exchange } from './exchange.js';
import type { Plan } from './measure.js';
import { compareLoads, rawRequest, type Load } from './wrk.js';

const FILTERS = ['lastMessageId', 'topicName', 'groupId', 'partnerTopic', 'partnerExternalReference'];
const tenMessages = z.object({ messages: z.array(z.unknown()).length(10) });

const POLLS = 20_000;

/** Different polls from all over the table, each of which finds ten messages. */
async function loadOn({ service, partnerToken }: Exchange, perPartner: number, filter: string): Promise<Load> {
  const tokens = Array.from({ length: PARTNERS }, (_, partner) => partnerToken(partner));
  const polls = Array.from({ length: POLLS }, (_, n) => {
    const [partner, spot] = [n % PARTNERS, Math.floor((((n * 7919) % POLLS) / POLLS) * (perPartner / 10))];
    const value = filter === 'lastMessageId' ? seededId(partner, spot * 9 + 1) : `v${spot}`;
    return {
      path: `${PARTNER_API}?size=10&${filter}=${value}`,
      headers: { authorization: tokens[partner] ?? '', 'bp-id': `p${partner}` },
    };
  });
  for (const { path, headers } of polls.slice(-3))
    tenMessages.parse((await send(`${service.url}${path}`, { headers })).json);
  return { server: service, requests: polls.map(({ path, headers }) => rawRequest(`GET ${path}`, headers)) };
}

/** PostgreSQL's default cache of 128 MB would hold the one table and not the other. */
export async function withRoomyDatabase(settings: Record<string, unknown> = {}, workspace?: string): Promise<Exchange> {
  const postgres = await startOwnPostgres();
  await sql(postgres.url, "ALTER SYSTEM SET shared_buffers = '2GB'");
  await postgres.program().stop();
  await postgres.start();
  return startExchange(settings, postgres.url, workspace);
}

export async function filters(plan: Plan): Promise<void> {
  const [large, small] = [await withRoomyDatabase(), await withRoomyDatabase()];
  const [many, few] = [2_000_000 / PARTNERS, 200_000 / PARTNERS];
  await Promise.all([seed(large.databaseUrl, many, 16), seed(small.databaseUrl, few, 16)]);
  for (const filter of FILTERS) {
    await compareLoads(
      `Poll by ${filter} among 2,000,000, beside 200,000`,
      plan,
      await loadOn(large, many, filter),
      await loadOn(small, few, filter),
    );
  }
}
