import { sql } from '@waypost/testing';
import { INTERNAL_API, PARTNER_API, PARTNERS, seed, seededId, startExchange, type Exchange } from './exchange.js';
import type { Plan } from './measure.js';
import { startFloor } from './start-floor.js';
import { compareLoads, NEW_ID, rawRequest } from './wrk.js';

const STORED = 1000;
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

/** Both sides get the same bytes, tokens included. */
export async function smallMessages(plan: Plan, wanted: (name: string) => boolean): Promise<void> {
  const exchange = await startExchange();
  await seed(exchange.databaseUrl, STORED, KIB.length);
  const floor = await startFloor(exchange.databaseUrl);
  const asPartners = (request: (partner: number) => string, more: Record<string, string> = {}, body = ''): string[] => {
    return partners.map((partner) =>
      rawRequest(
        request(partner),
        { authorization: exchange.partnerToken(partner), 'bp-id': `p${partner}`, ...more },
        body,
      ),
    );
  };
  const besideFloor = (work: string, requests: string[]): Promise<void> =>
    compareLoads(work, plan, { server: exchange.service, requests }, { server: floor, requests });

  const polls = asPartners((partner) => `GET ${PARTNER_API}?lastMessageId=${seededId(partner, STORED)}`);
  const uploads = asPartners(() => `PUT ${PARTNER_API}/${NEW_ID}`, described, KIB);
  const downloads = asPartners((partner) => `GET ${PARTNER_API}/${seededId(partner, STORED)}`, { accept: '*/*' });
  // wrk cannot move a cursor, so the writes of the mix go to other partners, and the polls stay at the end.
  const elsewhere = publishes(
    exchange,
    partners.map((partner) => partner + PARTNERS),
  );
  const mix = partners
    .slice(0, 10)
    .flatMap((n) => [...polls, ...polls, ...polls, elsewhere[n] ?? '', downloads[n] ?? '']);

  if (wanted('poll')) await besideFloor('Poll with nothing new, beside the floor', polls);
  if (wanted('mix')) await besideFloor('150 polls to one publish and one download, beside the floor', mix);
  if (wanted('publish')) await besideFloor('1 KiB publish, beside the floor', publishes(exchange));
  // The exchange's inbound table is still empty, so the floor's is emptied too.
  await sql(exchange.databaseUrl, 'TRUNCATE floor');
  if (wanted('upload')) await besideFloor('1 KiB upload, beside the floor', uploads);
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
