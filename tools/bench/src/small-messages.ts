import { buildRelease, RELEASES, sql } from '@waypost/testing';
import { INTERNAL_API, PARTNER_API, PARTNERS, seed, seededId, startExchange, type Exchange } from './exchange.js';
import type { Plan } from './measure.js';
import { startFloor } from './start-floor.js';
import { compareLoads, NEW_ID, rawRequest, type Load } from './wrk.js';

export const STORED = 1000;
export const KIB = 'x'.repeat(1024);

const partners = Array.from({ length: PARTNERS }, (_, partner) => partner);
const described = { 'message-type': 'order', 'content-type': 'application/xml' };

export function publishes({ applicationToken }: Exchange, to: number[] = partners): string[] {
  return to.map((partner) =>
    rawRequest(
      `PUT ${INTERNAL_API}/${NEW_ID}?topicName=t`,
      { authorization: applicationToken, 'bp-id': `p${partner}`, ...described },
      KIB,
    ),
  );
}

/** The requests of each kind of work, for an exchange whose mailboxes are seeded. */
export function workFor(exchange: Exchange): Record<'poll' | 'mix' | 'publish' | 'upload', string[]> {
  const asPartners = (request: (partner: number) => string, more: Record<string, string> = {}, body = ''): string[] =>
    partners.map((partner) =>
      rawRequest(
        request(partner),
        { authorization: exchange.partnerToken(partner), 'bp-id': `p${partner}`, ...more },
        body,
      ),
    );
  const poll = asPartners((partner) => `GET ${PARTNER_API}?lastMessageId=${seededId(partner, STORED)}`);
  const upload = asPartners(() => `PUT ${PARTNER_API}/${NEW_ID}`, described, KIB);
  const downloads = asPartners((partner) => `GET ${PARTNER_API}/${seededId(partner, STORED)}`, { accept: '*/*' });
  // wrk cannot move a cursor, so the writes of the mix go to other partners, and the polls stay at the end.
  const elsewhere = publishes(
    exchange,
    partners.map((partner) => partner + PARTNERS),
  );
  const mix = partners.slice(0, 10).flatMap((n) => [...poll, ...poll, ...poll, elsewhere[n] ?? '', downloads[n] ?? '']);
  return { poll, mix, publish: publishes(exchange), upload };
}

/** This build beside the last release, each on a database of its own. */
export async function besideRelease(plan: Plan): Promise<void> {
  const commit = RELEASES.at(-1) ?? '';
  const [ours, released] = [await startExchange(), await startExchange({}, undefined, await buildRelease(commit))];
  for (const { databaseUrl } of [ours, released]) await seed(databaseUrl, STORED, KIB.length);
  for (const work of ['poll', 'mix', 'publish'] as const) {
    const loadOn = (exchange: Exchange): Load => ({ server: exchange.service, requests: workFor(exchange)[work] });
    await compareLoads(`${work}, beside the release ${commit}`, plan, loadOn(ours), loadOn(released));
  }
}

/** Both sides get the same bytes, tokens included. */
export async function smallMessages(plan: Plan, wanted: (name: string) => boolean): Promise<void> {
  const exchange = await startExchange();
  await seed(exchange.databaseUrl, STORED, KIB.length);
  const floor = await startFloor(exchange.databaseUrl);
  const besideFloor = (work: string, requests: string[]): Promise<void> =>
    compareLoads(work, plan, { server: exchange.service, requests }, { server: floor, requests });
  const { poll, mix, publish, upload } = workFor(exchange);

  if (wanted('poll')) await besideFloor('Poll with nothing new, beside the floor', poll);
  if (wanted('mix')) await besideFloor('150 polls to one publish and one download, beside the floor', mix);
  if (wanted('publish')) await besideFloor('1 KiB publish, beside the floor', publish);
  // The exchange's inbound table is still empty, so the floor's is emptied too.
  await sql(exchange.databaseUrl, 'TRUNCATE floor');
  if (wanted('upload')) await besideFloor('1 KiB upload, beside the floor', upload);
  if (wanted('one-partner')) {
    const [one, all] = [publishes(exchange, [0]), publishes(exchange)];
    await compareLoads(
      '1 KiB publish to one partner, beside 50',
      plan,
      { server: exchange.service, requests: one },
      { server: exchange.service, requests: all },
    );
  }
}
