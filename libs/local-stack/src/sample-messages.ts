import { randomUUID } from 'node:crypto';
import { run } from './postgres.js';
import type { Stack } from './stack.js';
import { localToken } from './token.js';

/** None is the partner of the manual's examples, whose mailbox starts empty. The last one never collects. */
const PARTNERS = ['sample-bakery', 'sample-freight', 'sample-hardware', 'sample-print'];
const [SAMPLES, DAYS] = [90, 13];

/** The API cannot store a message in the past. A sample's reference ends with its number, from which its age follows. */
const backdate = (table: string, storedAt: string): string => {
  const age = `(power(substring(partner_external_reference FROM '\\d+$')::float8 / ${SAMPLES}, 1.4) * interval '${DAYS} days' + interval '1 hour')`;
  return `UPDATE ${table} SET ${storedAt} = ${storedAt} - ${age}, expires_at = expires_at - ${age} + CASE status WHEN 'WITHDRAWN' THEN interval '5 minutes' ELSE '0' END,
    downloaded_at = downloaded_at - ${age} + interval '4 minutes', answered_at = answered_at - ${age} + interval '11 minutes'
    WHERE message_type LIKE 'sample-%'`;
};

/** Gives an exchange that has no partners yet two weeks of messages, so that its console has something to show. */
export async function addSampleMessages({ exchange, access }: Stack): Promise<void> {
  const callAs = async (
    client: Parameters<typeof localToken>[1],
  ): Promise<(method: string, path: string, headers?: object, body?: string) => Promise<string>> => {
    const authorization = `Bearer ${await localToken(access, client)}`;
    const base = `${exchange.url}/api/${typeof client === 'string' ? 'internal/v3' : 'partner/v4'}`;
    return async (method, path, headers, body) => {
      const response = await fetch(base + path, {
        method,
        headers: { authorization, accept: '*/*', 'content-type': 'application/json', ...headers },
        body,
      });
      const text = await response.text();
      if (!response.ok) throw new Error(text);
      return text;
    };
  };
  const [operator, application] = [await callAs('operator'), await callAs('application')];
  if ((await operator('GET', '/partners?size=1')).includes('bpId')) return;

  const samplesOf = async (bpId: string, turn: number): Promise<void> => {
    const [partner, own, isSilent] = [await callAs({ bpId }), { 'bp-id': bpId }, bpId === PARTNERS.at(-1)];
    if (!isSilent) await partner('GET', '/messages', own);
    for (let n = SAMPLES - turn; n > 0; n -= isSilent ? 22 : PARTNERS.length - 1) {
      const [id, isInbound] = [randomUUID(), !isSilent && n % 7 === 0];
      const [sender, receiver, kind] = isInbound ? [partner, application, 'order'] : [application, partner, 'invoice'];
      const described = { ...own, 'content-type': 'application/xml', 'message-type': `sample-${kind}` };
      const reference = { 'partner-external-reference': `${kind.toUpperCase()}-${n}` };
      await sender(
        'PUT',
        `/messages/${id}${isInbound ? '' : '?topicName=invoices'}`,
        { ...described, ...reference },
        `<${kind} number="${n}"/>`,
      );
      if (isSilent || n < 5) continue;
      if (n % 31 === 0) {
        await operator('POST', `/outbound/${bpId}/${id}/withdrawal`);
        continue;
      }
      await receiver('GET', `/messages/${id}`, own);
      const receipt =
        n % 17 === 0 ? { outcome: 'REJECTED', reason: 'Line 3 has no amount' } : { outcome: 'ACKNOWLEDGED' };
      if (n % 4 > 0) await receiver('PUT', `/messages/${id}/receipt`, own, JSON.stringify(receipt));
    }
  };
  await Promise.all(PARTNERS.map(samplesOf));
  await run(exchange.databaseUrl, backdate('outbound_message', 'sent_at'));
  await run(exchange.databaseUrl, backdate('inbound_message', 'received_at'));
}
