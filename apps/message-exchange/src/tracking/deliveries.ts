import { log } from '@waypost/service';
import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import { Caller } from '@waypost/auth';
import { BackgroundLoops, Batcher } from '@waypost/concurrency';
import { Database } from '@waypost/database';
import { isDeliverable } from '../messages/scan-status.js';
import {
  DeliveryRepository,
  identityOf,
  type Handled,
  type Receipt,
} from '../messages/store/delivery/delivery.repository.js';
import {
  DIRECTIONS,
  perDirection,
  type Actor,
  type Addressed,
  type Direction,
} from '../messages/store/tables/directions.js';
import type { StoredMessage } from '../messages/store/tables/message.entities.js';
import type { ByteRange } from '../payloads/payload-store.js';
import { problem } from '../problems.js';
import { StatusChanges } from './status-changes.js';
import { Statuses } from './statuses.js';

const BATCH = 500;
/** Downloads that end within this time after a record share the next one. */
const GATHER_MS = 10;

interface StartedDownload {
  /** Whether it reaches the last byte, and all bytes before it were sent earlier. */
  completes: boolean;
  /** Records that the bytes from this offset on were not sent. */
  breakOffAt: (offset: number) => Promise<void>;
}

/** Records downloads and receipts. A download's start is durable before its first byte, and its end soon after the last. */
@Injectable()
export class Deliveries implements OnModuleDestroy {
  /** Downloads that have ended and are not recorded yet. */
  private readonly finished = perDirection(() => new Map<string, Handled>());
  private readonly recording: { wake: () => void };
  /** Finished downloads that must be recorded now, because their receipt has arrived. */
  private readonly urgent: Record<Direction, Batcher<Handled, unknown>>;

  constructor(
    private readonly store: DeliveryRepository,
    private readonly statuses: Statuses,
    private readonly changes: StatusChanges,
    database: Database,
    loops: BackgroundLoops,
  ) {
    this.recording = loops.add('recording downloads', 60_000, () => this.recordFinished());
    this.urgent = perDirection((direction) =>
      database.batcher((batch) => this.record(direction, batch).then(() => batch)),
    );
  }

  /**
   * What a download asks for counts as sent from its start, because a resumed download may come long before a dead link
   * is noticed. Throws if the message has been withdrawn since it was read.
   */
  async startDownload(
    direction: Direction,
    message: StoredMessage,
    { start, end }: ByteRange,
  ): Promise<StartedDownload> {
    const { bpId, messageId, size, downloadStarted } = message;
    const before = message.askedBytes ?? (downloadStarted ? size : 0);
    const askedBytes = start <= before ? Math.max(before, end + 1) : before;
    const isNews = !downloadStarted || askedBytes > before;
    if (isNews && !(await this.store.startDownload(direction, { bpId, messageId, askedBytes })))
      throw problem('MESSAGE_NOT_FOUND');
    const breakOffAt = async (sentBytes: number): Promise<void> => {
      if (start > before || message.downloadedAt) return;
      const [asked, sent] = askedBytes > before ? [askedBytes, Math.max(before, sentBytes)] : [undefined, sentBytes];
      await this.store
        .breakOff(direction, message, asked, sent)
        .catch((err: unknown) => log.warn({ err, messageId }, 'a broken download was not recorded'));
    };
    return { completes: start <= before && end === size - 1, breakOffAt };
  }

  finishDownload(
    direction: Direction,
    { bpId, messageId, downloadedAt }: StoredMessage,
    { subject, name }: Actor,
  ): void {
    const identity = identityOf({ bpId, messageId });
    if (downloadedAt || this.finished[direction].has(identity)) return;
    this.finished[direction].set(identity, { bpId, messageId, subject, name });
    this.recording.wake();
  }

  /** Resolves once the receipt is durable, be it new or a repetition. */
  async answerOutbound({ bpId, messageId }: Addressed, receipt: Receipt, partner: Caller): Promise<void> {
    await this.answer('outbound', { bpId, messageId }, receipt, partner);
  }

  /** The same for an upload. `onFound` learns whose it is. */
  async answerInbound(
    messageId: string,
    receipt: Receipt,
    application: Caller,
    onFound: (message: Addressed) => void,
  ): Promise<void> {
    const message = await this.statuses.find({ direction: 'inbound', messageId }, application, 'exchange');
    onFound(message);
    await this.answer('inbound', message, receipt, application);
  }

  private async answer(
    direction: Direction,
    { bpId, messageId }: Addressed,
    receipt: Receipt,
    caller: Caller,
  ): Promise<void> {
    const message = { bpId, messageId, subject: caller.subject, name: caller.name };
    // So that a download that has just ended comes before its receipt in the feed of changes.
    const download = this.finished[direction].get(identityOf(message));
    if (download) await this.urgent[direction].submit(download);
    const moved = await this.store.answer(direction, message, receipt);
    this.changes.announce(direction, moved);
    if (moved.length > 0) return;

    const found = await this.statuses.find({ direction, bpId, messageId }, caller);
    const { status, answeredAt, erasedAt, scanStatus, sha256, digestConfirmed } = found;
    if (erasedAt || status === 'WITHDRAWN') throw problem('MESSAGE_NOT_FOUND');
    if ((receipt.sha256 ?? sha256) !== sha256) throw problem('DIGEST_CONFLICT');
    if (status === receipt.outcome) {
      if (receipt.sha256 && !digestConfirmed) await this.store.confirmDigest(direction, message);
      return;
    }
    if (answeredAt) throw problem('RECEIPT_CONFLICT');
    throw problem(scanStatus && !isDeliverable(scanStatus) ? scanStatus : 'MESSAGE_NOT_FOUND');
  }

  async onModuleDestroy(): Promise<void> {
    await this.recordFinished().catch(() => false);
  }

  private async recordFinished(): Promise<boolean> {
    for (const direction of DIRECTIONS) {
      const messages = [...this.finished[direction].values()].slice(0, BATCH);
      if (messages.length > 0) await this.record(direction, messages);
    }
    await sleep(GATHER_MS);
    return DIRECTIONS.some((direction) => this.finished[direction].size > 0);
  }

  private async record(direction: Direction, messages: Handled[]): Promise<void> {
    this.changes.announce(direction, await this.store.finishDownloads(direction, messages));
    for (const message of messages) this.finished[direction].delete(identityOf(message));
  }
}
