import { writeFile } from 'node:fs/promises';
import { KEYS_API, PARTNER_API, SENT_API } from '../exchange/routes.js';
import type { Status } from '../exchange/statuses.js';
import { Failure } from '../failure.js';
import { pathOf, type Client } from '../http/client.js';
import { output } from '../output.js';
import { locate, theOnly, type Whereabouts } from './locate.js';
import { directionsOf, isShutOut, needsBpId } from './search.js';
import { keySet } from './statement.js';

const STATEMENT = /^[\w-]+\.[\w-]+\.[\w-]+$/;

export async function printEvidence(
  client: Client,
  messageId: string,
  options: Whereabouts & { saveKeys?: string },
): Promise<void> {
  const statement = await locate(client, messageId, options)
    .then((path) => client.text(`${path}/evidence`, {}, STATEMENT))
    .catch((error: unknown) => {
      if (!isShutOut(error)) throw error;
      if (!options.bpId) throw needsBpId(error);
      return asPartner(client, messageId, options.bpId, options);
    });
  // The keys are fetched last, so that they include the statement's key even if it was brought in a moment ago.
  if (options.saveKeys !== undefined)
    await writeFile(options.saveKeys, `${JSON.stringify(await client.get(KEYS_API, {}, keySet), null, 2)}\n`);
  output.result({ statement }, statement);
}

/** A partner may have the role for one direction only. */
async function asPartner(client: Client, messageId: string, bpId: string, where: Whereabouts): Promise<string> {
  const directions = directionsOf(where);
  const found: (Pick<Status, 'direction' | 'bpId'> & { statement: string })[] = [];
  let forbidden = 0;
  for (const direction of directions) {
    const path = (direction === 'inbound' ? SENT_API : PARTNER_API) + pathOf(messageId, 'evidence');
    try {
      found.push({ direction, bpId, statement: await client.text(path, { headers: { 'bp-id': bpId } }, STATEMENT) });
    } catch (error) {
      if (!(error instanceof Failure) || !['FORBIDDEN', 'MESSAGE_NOT_FOUND'].includes(error.code)) throw error;
      if (error.code === 'FORBIDDEN' && ++forbidden === directions.length) throw error;
    }
  }
  return theOnly(found, messageId).statement;
}
