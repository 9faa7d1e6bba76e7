export type Direction = 'inbound' | 'outbound';

/** A million of these are kept, so none holds a collection or a long text. */
export interface Sent {
  direction: Direction;
  bpId: string;
  /** The first 48 bits of the payload's SHA-256. */
  digest: number;
  acknowledged: boolean;
  /** How often a cursor came across it. */
  listings: number;
  /** Whether a download gave its payload; undefined until one has given anything. */
  intact?: boolean;
  announced: boolean;
  /** The exchange has confirmed its withdrawal. */
  withdrawn?: boolean;
  /** The exchange has confirmed its extension. */
  extended?: boolean;
  /** Whether it has that expiry in the end. */
  isExtended?: boolean;
  /** The outcome of the receipt that the exchange has confirmed. */
  receipt?: string;
  /** A download was refused after it had been listed. */
  refused?: boolean;
  /** What the feed of status changes has listed for it, in order. */
  changes: readonly string[];
  /** Its status in the end, as a search gives it. */
  finalStatus?: string;
  /** The same from events, of which a repetition is left out. */
  statusEvents: readonly string[];
}

const NONE: readonly string[] = [];

/** What was sent, and what became of it. */
export class Ledger {
  readonly messages = new Map<string, Sent>();
  readonly statuses = new Map<number, number>();
  /** Messages that were listed or announced for another partner or direction than their own. */
  misdelivered = 0;
  brokenConnections = 0;
  readonly withdrawals = { inTime: 0, tooLate: 0 };
  readonly counts = { resumableUploads: 0, copies: 0 };
  private readonly orders = { listed: new Map<string, Sent[]>(), announced: new Map<string, Sent[]>() };
  /** Messages with the same history share one list. */
  private readonly histories = new Map<string, readonly string[]>();

  open(messageId: string, direction: Direction, bpId: string, digest: number): Sent {
    const sent: Sent = {
      direction,
      bpId,
      digest,
      acknowledged: false,
      listings: 0,
      announced: false,
      changes: NONE,
      statusEvents: NONE,
    };
    this.messages.set(messageId, sent);
    return sent;
  }

  noteChange(source: 'changes' | 'statusEvents', messageId: string, status: string): void {
    const sent = this.messages.get(messageId);
    if (!sent || (source === 'statusEvents' && sent.statusEvents.includes(status))) return;
    const history = [...sent[source], status];
    sent[source] = this.histories.get(history.join()) ?? history;
    this.histories.set(history.join(), sent[source]);
  }

  noteStatus(status: number): void {
    this.statuses.set(status, (this.statuses.get(status) ?? 0) + 1);
  }

  noteSeen(how: 'listed' | 'announced', messageId: string, direction: Direction, bpId: string): void {
    const sent = this.messages.get(messageId);
    if (sent?.direction !== direction || sent.bpId !== bpId) {
      this.misdelivered++;
      return;
    }
    const first = how === 'listed' ? sent.listings++ === 0 : !sent.announced;
    sent.announced ||= how === 'announced';
    const order = this.orders[how].get(`${direction} ${bpId}`) ?? [];
    if (first) order.push(sent);
    this.orders[how].set(`${direction} ${bpId}`, order);
  }

  /** Whether all that should come for it has come. */
  static isSettled(sent: Sent): boolean {
    const last = sent.withdrawn ? 'WITHDRAWN' : sent.receipt;
    return sent.announced && last !== undefined && sent.changes.includes(last) && sent.statusEvents.includes(last);
  }

  where(test: (sent: Sent) => boolean): [string, Sent][] {
    return [...this.messages].filter(([, sent]) => sent.acknowledged && test(sent));
  }

  /** Each must be zero. */
  faults(): Record<string, number> {
    const count = (test: (sent: Sent) => boolean): number => this.where(test).length;
    return {
      lost: count(({ intact, withdrawn }) => intact === undefined && !withdrawn),
      skipped: count(({ listings, withdrawn }) => listings === 0 && !withdrawn),
      corrupted: count(({ intact }) => intact === false),
      unannounced: count(({ announced }) => !announced),
      'listed twice': count(({ listings }) => listings > 1),
      'listed but refused': count(({ refused = false, withdrawn }) => refused && !withdrawn),
      'both withdrawn and downloaded': count(({ withdrawn = false, intact }) => withdrawn && intact !== undefined),
      'receipts or withdrawals lost': count(
        (sent) => sent.finalStatus !== (sent.withdrawn ? 'WITHDRAWN' : sent.receipt),
      ),
      'extensions lost': count(({ extended = false, isExtended, withdrawn }) => extended && !isExtended && !withdrawn),
      'status changes skipped': count(({ changes, finalStatus }) => changes.at(-1) !== finalStatus),
      'status changes listed twice': count(({ changes }) => new Set(changes).size < changes.length),
      'status changes that differ from their events': count(
        ({ changes, statusEvents }) => changes.join() !== statusEvents.join(),
      ),
      misdelivered: this.misdelivered,
      'mailboxes with events out of order': [...this.orders.listed].filter(
        ([mailbox, listed]) => !this.announcedLike(mailbox, listed),
      ).length,
      'status 500': this.statuses.get(500) ?? 0,
    };
  }

  private announcedLike(mailbox: string, listed: Sent[]): boolean {
    const inBoth = ({ announced, listings }: Sent): boolean => announced && listings > 0;
    const announced = (this.orders.announced.get(mailbox) ?? []).filter(inBoth);
    return listed.filter(inBoth).every((sent, index) => sent === announced[index]);
  }
}
