import { Trouble, type Query } from '@waypost/console/page';
import { DIRECTIONS, pathOfMessage, type Direction, type Message, type Tracking } from '../tracking.js';

const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;
const MOST_AT_ONCE = 5000;

/** As in the address. `from` and `to` are days, and both are included. */
export type Search = Partial<Record<'q' | 'direction' | 'status' | 'partner' | 'type' | 'from' | 'to', string>>;

export interface Found {
  messages: Message[];
  /** If there are more, they were all stored before this time. */
  restBefore?: string;
}

interface Source {
  direction: Direction;
  query: Query;
  /** Read and not yet taken, the newest last. */
  messages: Message[];
  after?: string;
  isRead?: boolean;
}

/**
 * The newest matches. The text is tried as each thing that it can be, in both directions, and the answers are merged.
 * Messages of one millisecond stay together, so that a time alone says where the rest begins.
 */
export async function findMessages(tracking: Tracking, search: Search, most: number, before?: string): Promise<Found> {
  const [sources, found] = [sourcesOf(search, before), new Map<string, Message>()];
  const size = String(Math.min(most + 1, MOST_AT_ONCE));
  const refill = async (source: Source): Promise<void> => {
    const { messages, next } = await tracking.search(source.direction, { ...source.query, size, after: source.after });
    Object.assign(source, { messages: messages.reverse(), after: next, isRead: !next });
  };
  const nextAt = ({ messages }: Source): string => messages.at(-1)?.storedAt ?? '';
  let lastAt: string | undefined;
  for (;;) {
    await Promise.all(sources.filter(({ messages, isRead }) => messages.length === 0 && !isRead).map(refill));
    const message = sources.reduce((one, other) => (nextAt(other) > nextAt(one) ? other : one)).messages.pop();
    if (!message || (found.size >= most && message.storedAt !== lastAt))
      return { messages: [...found.values()], restBefore: message && lastAt };
    found.set(pathOfMessage(message), message);
    lastAt = message.storedAt;
  }
}

function sourcesOf({ q, direction, status, partner, type, from, to }: Search, before?: string): Source[] {
  const filters = { status, bpId: partner, messageType: type, from, to: before ?? (to && dayAfter(to)) };
  const readings =
    q === undefined
      ? [{}]
      : [
          { partnerExternalReference: q },
          ...(UUID.test(q) ? [{ messageId: q }] : []),
          ...(q === (partner ?? q) ? [{ bpId: q }] : []),
        ];
  const directions = DIRECTIONS.filter((one) => one === (direction ?? one));
  if (directions.length === 0) throw new Trouble('The direction must be outbound or inbound.', 400);
  return directions.flatMap((one) =>
    readings.map((reading) => ({ direction: one, query: { ...filters, ...reading }, messages: [] })),
  );
}

/** What is no day is passed on, for the service to refuse. */
function dayAfter(day: string): string {
  const next = new Date(Date.parse(`${day}T00:00:00Z`) + 86_400_000);
  return Number.isNaN(next.getTime()) ? day : next.toISOString().slice(0, 10);
}
