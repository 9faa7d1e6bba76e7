import { TRACKING_API } from '../exchange/routes.js';
import type { Status } from '../exchange/statuses.js';
import { EXIT, Failure, usage } from '../failure.js';
import { pathOf, type Client } from '../http/client.js';
import { searchInternally } from './search.js';

/** What the user has said about a message, besides its id. */
export interface Whereabouts {
  bpId?: string;
  inbound?: boolean;
  outbound?: boolean;
}

export function statusPath({ direction, bpId, messageId }: Pick<Status, 'direction' | 'bpId' | 'messageId'>): string {
  return TRACKING_API + (direction === 'inbound' ? pathOf(direction, messageId) : pathOf(direction, bpId, messageId));
}

/** The path of a message's status. One id may have been published to several partners, and uploaded too. */
export async function locate(client: Client, messageId: string, where: Whereabouts): Promise<string> {
  const { bpId, inbound, outbound } = where;
  if (bpId === '') throw usage('--bp-id is empty. If it comes from a variable, that is not set.');
  if (outbound && bpId) return statusPath({ direction: 'outbound', bpId, messageId });
  const found = await searchInternally(client, { id: messageId, bpId, inbound, outbound, limit: 10 });
  return statusPath(theOnly(found, messageId));
}

export function theOnly<Found extends Pick<Status, 'direction' | 'bpId'>>(found: Found[], messageId: string): Found {
  const [first, second] = found;
  if (!first) throw notFound(messageId);
  if (!second) return first;
  const choices = found.map(({ direction, bpId }) => `\n  --${direction} --bp-id ${bpId}`).join('');
  throw usage(`Several messages have the id ${messageId}. Choose one, such as:${choices}`);
}

export function notFound(messageId: string): Failure {
  return new Failure(EXIT.refused, 'MESSAGE_NOT_FOUND', `No message with the id ${messageId} was found.`);
}
