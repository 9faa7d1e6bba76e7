import { Injectable } from '@nestjs/common';
import { Problem } from '@waypost/problems';
import { isDeliverable } from '../scanning/scan-status.js';
import { Arrivals, FEED } from './arrivals.js';
import { FeedRepository, type FeedEntry, type FeedQuery } from './feed.repository.js';
import { InboundRepository } from './inbound.repository.js';
import { Intake, type Upload } from './intake.js';
import type { InboundMessage, NewMessage } from './message.js';
import { messageNotFound } from './not-found.js';
import { WaitingRoom, type Wait } from './waiting-room.js';

/** Messages from partners to internal applications. */
@Injectable()
export class InboundService {
  constructor(
    private readonly intake: Intake,
    private readonly messages: InboundRepository,
    private readonly feed: FeedRepository,
    private readonly arrivals: Arrivals,
    private readonly waitingRoom: WaitingRoom,
  ) {}

  async upload(message: NewMessage, upload: Upload): Promise<void> {
    await this.intake.accept(upload, {
      direction: 'inbound',
      bpId: message.bpId,
      insert: (payload) => this.messages.insert(message, payload),
      findTaken: () => this.messages.findTaken(message.messageId),
    });
    this.arrivals.announce(FEED);
  }

  async find(messageId: string): Promise<InboundMessage> {
    const message = await this.messages.find(messageId);
    if (!message) throw messageNotFound();
    if (!isDeliverable(message.scanStatus)) {
      throw new Problem(
        403,
        message.scanStatus,
        `The message is blocked by its malware scan status, ${message.scanStatus}.`,
      );
    }
    return message;
  }

  async readFeed(query: FeedQuery, wait?: Wait): Promise<FeedEntry[]> {
    // Such a cursor, kept from before a restore or from another exchange, would skip messages without a sign.
    if (!(await this.feed.hasReached(query.after))) {
      throw new Problem(400, 'UNKNOWN_POSITION', 'Query parameter after is beyond the end of the feed.');
    }
    return this.waitingRoom.lookUntilFound(FEED, wait, () => this.feed.list(query));
  }
}
