import { send } from '@waypost/testing';
import { z } from 'zod';
import { PARTNER_API, PARTNERS, seed, seededId, startExchange, type Exchange } from './exchange.js';
import type { Plan } from './measure.js';
import { compareLoads, rawRequest, type Load } from './wrk.js';

const FILTERS = ['lastMessageId', 'topicName', 'groupId', 'partnerTopic', 'partnerExternalReference'];
const tenMessages = z.object({ messages: z.array(z.unknown()).length(10) });

/** 500 different polls, each of which finds ten messages. */
async function loadOn({ service, partnerToken }: Exchange, perPartner: number, filter: string): Promise<Load> {
  const tokens = Array.from({ length: PARTNERS }, (_, partner) => partnerToken(partner));
  const polls = Array.from({ length: 500 }, (_, n) => {
    const [partner, spot] = [n % PARTNERS, Math.floor((n / 500) * (perPartner / 10))];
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

export async function filters(plan: Plan): Promise<void> {
  const [large, small] = [await startExchange(), await startExchange()];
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
