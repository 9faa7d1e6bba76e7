import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { buildRelease, RELEASES, send, sql } from '@waypost/testing';
import { INTERNAL_API, PARTNER_API, PARTNERS, seed, startExchange } from './exchange.js';
import { withRoomyDatabase } from './filters.js';
import { expectStatus, millisecondsOf, report } from './measure.js';

/** The last release serves whole lives on 2,000,000 messages: alone, while this build migrates, and for a while after. */
export async function upgrade(): Promise<void> {
  const released = await withRoomyDatabase({}, await buildRelease(RELEASES.at(-1) ?? ''));
  await seed(released.databaseUrl, 2_000_000 / PARTNERS, 16);
  const tokens = Array.from({ length: 8 }, (_, partner) => released.partnerToken(partner));
  async function timesDuring(work: () => Promise<unknown>): Promise<number[]> {
    const [times, done] = [[] as number[], new AbortController()];
    const clients = tokens.map(async (token, partner) => {
      const headers = {
        authorization: released.applicationToken,
        'bp-id': `p${partner}`,
        'message-type': 't',
        'content-type': 'application/xml',
      };
      const live = async (): Promise<void> => {
        const [id, { url }] = [randomUUID(), released.service];
        expectStatus(await send(`${url}${INTERNAL_API}/${id}?topicName=t`, { method: 'PUT', headers, body: 'a' }), 201);
        expectStatus(
          await send(`${url}${PARTNER_API}?lastMessageId=${id}`, { headers: { ...headers, authorization: token } }),
          200,
        );
        if (times.length % 8 === 0) {
          const withdrawal = `${url}/api/internal/v3/outbound/p${partner}/${id}/withdrawal`;
          expectStatus(await send(withdrawal, { method: 'POST', headers }), 200);
          return;
        }
        const asPartner = { 'bp-id': headers['bp-id'], authorization: token, accept: '*/*' };
        expectStatus(await send(`${url}${PARTNER_API}/${id}`, { headers: asPartner }), 200);
        const receipt = { method: 'PUT', headers: asPartner, body: '{"outcome":"ACKNOWLEDGED"}' };
        expectStatus(await send(`${url}${PARTNER_API}/${id}/receipt`, receipt), 204);
      };
      while (!done.signal.aborted) times.push(await millisecondsOf(live));
    });
    await Promise.all([work().finally(() => done.abort()), ...clients]);
    return times.sort((one, other) => one - other);
  }
  const file = async (): Promise<string> =>
    JSON.stringify(await sql(released.databaseUrl, `SELECT pg_relation_filenode('outbound_message')`));
  const [fileBefore, usual] = [await file(), await timesDuring(() => sleep(20_000))];
  const startedAt = performance.now();
  const migrating = await timesDuring(() => startExchange({}, released.databaseUrl));
  const note = `${migrating.length} without an error in ${Math.round((performance.now() - startedAt) / 1000)} s; the table was ${(await file()) === fileBefore ? 'not ' : ''}rewritten`;
  const after = await timesDuring(() => sleep(20_000));
  const search = async (): Promise<void> =>
    expectStatus(
      await send(`${released.service.url}/api/internal/v3/outbound`, {
        headers: { authorization: released.applicationToken },
      }),
      200,
    );
  report(
    'Lives through the release after the migration, beside before it',
    'in 20 s',
    [[after.length, usual.length]],
    `a search takes it ${Math.round(await millisecondsOf(search))} ms`,
  );
  const [listing] = await sql(
    released.databaseUrl,
    `SELECT count(*)::int AS wrong FROM outbound_message FULL JOIN outbound_status USING (mailbox_id, message_id, status)
     WHERE position IS NULL OR stored_at IS NULL`,
  );
  if (listing?.wrong !== 0) throw new Error(`${String(listing?.wrong)} messages are not listed by their status.`);
  for (const [name, share] of Object.entries({ p99: 0.99, slowest: 1 })) {
    const [during = NaN, before = NaN] = [migrating, usual].map((times) => times[Math.ceil(times.length * share) - 1]);
    report(`A message's life during the migration, beside before it, ${name}`, 'ms', [[during, before]], note);
  }
}
