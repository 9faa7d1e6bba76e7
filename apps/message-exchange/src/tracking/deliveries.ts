import { Inject, Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { BackgroundLoop, SETTINGS } from '@waypost/service';
import { isDeliverable } from '../messages/scan-status.js';
import { Batcher } from '../messages/store/batcher.js';
import {
  DELIVERY_BATCHES,
  DeliveryRepository,
  type Addressed,
  type Receipt,
} from '../messages/store/delivery.repository.js';
import { DIRECTIONS, perDirection, type Direction } from '../messages/store/directions.js';
import type { StoredMessage } from '../messages/store/message.entities.js';
import { problem } from '../problems.js';
import type { Settings } from '../settings.js';
import { StatusChanges } from './status-changes.js';
import { Statuses } from './statuses.js';

const BATCH = 500;

/** Records downloads and receipts. A download's start is durable before its first byte, and its end soon after the last. */
@Injectable()
export class Deliveries implements OnApplicationBootstrap, OnModuleDestroy {
  /** Downloads that have ended and are not recorded yet. */
  private readonly finished = perDirection(() => new Map<string, Addressed>());
  private readonly recording = new BackgroundLoop('recording downloads', 60_000, () => this.recordFinished());
  /** Those of them for which a receipt waits. */
  private readonly urgent: Record<Direction, Batcher<Addressed, unknown>>;

  constructor(
    @Inject(SETTINGS) { datasource }: Settings,
    private readonly store: DeliveryRepository,
    private readonly statuses: Statuses,
    private readonly changes: StatusChanges,
  ) {
    const limits = { ...DELIVERY_BATCHES, maxWaitMs: datasource.timeout };
    this.urgent = perDirection(
      (direction) => new Batcher((batch) => this.record(direction, batch).then(() => batch), limits),
    );
  }

  /** Throws if the message has been withdrawn since it was read. */
  async startDownload(direction: Direction, message: StoredMessage): Promise<void> {
    if (!message.downloadStarted && !(await this.store.startDownload(direction, message)))
      throw problem('MESSAGE_NOT_FOUND');
  }

  finishDownload(direction: Direction, { bpId, messageId, downloadedAt }: StoredMessage): void {
    if (downloadedAt) return;
    this.finished[direction].set(messageId + bpId, { bpId, messageId });
    this.recording.wake();
  }

  /** Resolves once the receipt is durable, be it new or a repetition. */
  async answer(direction: Direction, { bpId, messageId }: Addressed, receipt: Receipt): Promise<void> {
    const message = { bpId, messageId };
    // So that a download that has just ended comes before its receipt in the feed of changes.
    if (this.finished[direction].has(messageId + bpId)) await this.urgent[direction].submit(message);
    const moved = await this.store.answer(direction, message, receipt);
    this.changes.announce(direction, moved);
    if (moved.length > 0) return;

    const { status, answeredAt, erasedAt, scanStatus } = await this.statuses.find({ direction, ...message });
    if (erasedAt) throw problem('MESSAGE_NOT_FOUND');
    if (status === receipt.outcome) return;
    if (answeredAt) throw problem('RECEIPT_CONFLICT');
    throw problem(scanStatus && !isDeliverable(scanStatus) ? scanStatus : 'MESSAGE_NOT_FOUND');
  }

  onApplicationBootstrap(): void {
    this.recording.start();
  }

  async onModuleDestroy(): Promise<void> {
    await this.recording.stop();
    await this.recordFinished().catch(() => false);
  }

  private async recordFinished(): Promise<boolean> {
    for (const direction of DIRECTIONS) {
      const messages = [...this.finished[direction].values()].slice(0, BATCH);
      if (messages.length > 0) await this.record(direction, messages);
    }
    return DIRECTIONS.some((direction) => this.finished[direction].size > 0);
  }

  private async record(direction: Direction, messages: Addressed[]): Promise<void> {
    this.changes.announce(direction, await this.store.finishDownloads(direction, messages));
    for (const { bpId, messageId } of messages) this.finished[direction].delete(messageId + bpId);
  }
}
