import { z } from 'zod';
import { SENT_API, TRACKING_API } from '../exchange/routes.js';
import { status, type Status } from '../exchange/statuses.js';
import { Failure, usage } from '../failure.js';
import type { Client } from '../http/client.js';
import type { Values } from '../http/request.js';
import { output } from '../output.js';

export interface Search extends Partial<
  Record<'bpId' | 'id' | 'status' | 'type' | 'reference' | 'from' | 'to', string>
> {
  /** A part of a reference or a file name, or the start of an id. */
  text?: string;
  topic?: string;
  group?: string;
  scanStatus?: string;
  inbound?: boolean;
  outbound?: boolean;
  limit: number;
}

export const PAGE = 1000;
const statusPage = z.object({
  messages: z.array(status),
  next: z.string().optional(),
  searchedUntil: z.string().optional(),
});

/** What a partner gets on the internal API, from the exchange or from the gateway before it. */
export function isShutOut(error: unknown): error is Failure {
  if (!(error instanceof Failure) || ['NO_TEAM', 'MESSAGE_NOT_FOUND', 'EVIDENCE_OFF'].includes(error.code))
    return false;
  return [401, 403, 404].includes(error.http?.status ?? 0);
}

export function needsBpId(refusal: Failure): Failure {
  return refusal.reworded(`${refusal.message} A partner must give --bp-id.`);
}

/** A partner finds its own uploads. `internal` tells whether the internal API has answered instead. */
export async function search(client: Client, options: Search): Promise<{ found: Status[]; internal: boolean }> {
  try {
    return { found: await searchInternally(client, options), internal: true };
  } catch (error) {
    if (!isShutOut(error) || !directionsOf(options).includes('inbound') || options.scanStatus) throw error;
    if (!options.bpId) throw needsBpId(error);
    const found = await pagesOf(client, SENT_API, filtersOf(options), { 'bp-id': options.bpId }, options.limit);
    return { found, internal: false };
  }
}

/** Searches each direction that the options allow and the token may see. The newest message comes first. */
export async function searchInternally(client: Client, options: Search): Promise<Status[]> {
  const { bpId, topic, group, scanStatus, limit } = options;
  const query = {
    ...filtersOf(options),
    bpId,
    topicName: topic,
    groupId: group,
    scanStatus: scanStatus?.toUpperCase(),
  };
  const directions = directionsOf(options);
  const found: Status[] = [];
  const refusals = new Map<string, Failure>();
  for (const direction of directions) {
    try {
      found.push(...(await pagesOf(client, `${TRACKING_API}/${direction}`, query, {}, limit)));
    } catch (error) {
      if (!isShutOut(error)) throw error;
      refusals.set(direction, error);
    }
  }
  const [refusal] = refusals.values();
  if (refusal && refusals.size === directions.length) throw refusal;
  for (const direction of refusals.keys()) output.notice(`This token may not see ${direction} messages.`);
  return found.sort((one, other) => other.storedAt.localeCompare(one.storedAt));
}

export function directionsOf({ outbound, inbound, topic, group, scanStatus }: Partial<Search>): Status['direction'][] {
  const [onlyOutbound, onlyInbound] = [outbound ?? topic ?? group, inbound ?? scanStatus];
  if (onlyOutbound && onlyInbound)
    throw usage('--outbound, --topic and --group do not go with --inbound or --scan-status.');
  return onlyOutbound ? ['outbound'] : onlyInbound ? ['inbound'] : ['outbound', 'inbound'];
}

function filtersOf({ id, status: wanted, type, reference, text, from, to }: Search): Values {
  return {
    q: text,
    messageId: id,
    status: wanted?.toUpperCase(),
    messageType: type,
    partnerExternalReference: reference,
    from,
    to,
  };
}

/** Up to one more than `limit`, which shows that there are more. */
async function pagesOf(client: Client, path: string, query: Values, headers: Values, limit: number): Promise<Status[]> {
  const found: Status[] = [];
  let after: string | undefined;
  do {
    const size = String(Math.min(PAGE, limit + 1 - found.length));
    const page = await client.get(path, { query: { ...query, size, after }, headers }, statusPage);
    found.push(...page.messages);
    after = page.next;
    if (page.searchedUntil && found.length <= limit) output.notice(`Searched back to ${page.searchedUntil}…`);
  } while (after && found.length <= limit);
  return found;
}
