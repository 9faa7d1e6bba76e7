import { Trouble, type Query } from '@waypost/console/page';
import { periodOf } from '../filters.js';
import { DIRECTIONS, pathOfMessage, type Direction, type Message, type Tracking } from '../tracking.js';

const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;
const MOST_AT_ONCE = 5000;

/** As in the address. While `match` repeats the text, that is looked for inside references and file names. */
export type Search = Partial<
  Record<'q' | 'match' | 'direction' | 'status' | 'erased' | 'partner' | 'type' | 'from' | 'to', string>
>;

export interface Found {
  messages: Message[];
  /** If there are more, or may be, they were all stored before this time. */
  restBefore?: string;
  /** Matches from before that time, in the direction that was read further back than the other. */
  older?: Message[];
}

export interface Extent {
  most: number;
  before?: string;
  /** How long a search inside texts goes on while it finds nothing. Without it, it goes on until it has `most`. */
  patienceMs?: number;
  onProgress?: (searchedUntil: string) => void;
}

interface Source {
  direction: Direction;
  query: Query;
  /** Read and not yet taken, the newest last. */
  messages: Message[];
  after?: string;
  searchedUntil?: string;
  isRead?: boolean;
}

/**
 * The newest matches. The text is tried as each thing that it can be, in both directions, and the answers are merged.
 * Messages of one millisecond stay together, so that a time alone says where the rest begins.
 */
export async function findMessages(
  tracking: Tracking,
  search: Search,
  { most, before, patienceMs, onProgress }: Extent,
): Promise<Found> {
  const [sources, found, start] = [sourcesOf(search, before), new Map<string, Message>(), Date.now()];
  const size = String(Math.min(most + 1, MOST_AT_ONCE));
  const refill = async (source: Source): Promise<void> => {
    const page = await tracking.search(source.direction, { ...source.query, size, after: source.after });
    const { messages, next, searchedUntil } = page;
    Object.assign(source, { messages: messages.reverse(), after: next, searchedUntil, isRead: !next });
  };
  const nextAt = ({ messages, searchedUntil }: Source): string => messages.at(-1)?.storedAt ?? searchedUntil ?? '';
  // Of two at the same time, a message comes before the place where another source has paused.
  const rankOf = (source: Source): string => nextAt(source) + (source.messages.length > 0 ? '+' : '');
  const isEmpty = ({ messages, isRead }: Source): boolean => messages.length === 0 && !isRead;
  const held = (): Message[] => sources.flatMap(({ messages }) => messages.toReversed());
  const hasWaited = (): boolean =>
    patienceMs !== undefined && (found.size + held().length > 0 || Date.now() - start > patienceMs);
  for (let lastAt: string | undefined; ;) {
    await Promise.all(sources.filter((one) => isEmpty(one) && !one.searchedUntil).map(refill));
    const source = sources.reduce((one, other) => (rankOf(other) > rankOf(one) ? other : one));
    const at = nextAt(source);
    if (at === '') return { messages: [...found.values()] };
    if (at !== lastAt && found.size >= most) return { messages: [...found.values()], restBefore: lastAt };
    if (at !== lastAt && isEmpty(source) && hasWaited())
      return { messages: [...found.values()], restBefore: at, older: held() };
    const message = source.messages.pop();
    if (message) {
      found.set(pathOfMessage(message), message);
      lastAt = at;
    } else {
      onProgress?.(at);
      await refill(source);
    }
  }
}

function sourcesOf(search: Search, before?: string): Source[] {
  const { direction, status, erased, partner, type } = search;
  const period = periodOf(search);
  const filters = { status, erased, bpId: partner, messageType: type, ...period, to: before ?? period.to };
  const directions = DIRECTIONS.filter((one) => one === (direction ?? one));
  if (directions.length === 0) throw new Trouble('The direction must be outbound or inbound.', 400);
  return directions.flatMap((one) =>
    readingsOf(search).map((reading) => ({ direction: one, query: { ...filters, ...reading }, messages: [] })),
  );
}

function readingsOf({ q, match, partner }: Search): Query[] {
  if (q === undefined || match === q) return [{ q }];
  return [
    { partnerExternalReference: q },
    ...(UUID.test(q) ? [{ messageId: q }] : []),
    ...(q === (partner ?? q) ? [{ bpId: q }] : []),
  ];
}
