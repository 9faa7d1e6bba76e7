import { Injectable } from '@nestjs/common';
import { Problem } from '@waypost/problems';
import { Arrivals } from './arrivals.js';
import { Intake, type Upload } from './intake.js';
import type { ListedMessage, MessageList, NewOutboundMessage, OutboundMessage } from './message.js';
import { messageNotFound } from './not-found.js';
import { OutboundRepository } from './outbound.repository.js';
import { PollRepository, UNKNOWN_CURSOR, type Poll } from './poll.repository.js';
import { WaitingRoom, type Wait } from './waiting-room.js';

/** Messages from internal applications to partners. */
@Injectable()
export class OutboundService {
  constructor(
    private readonly intake: Intake,
    private readonly messages: OutboundRepository,
    private readonly polls: PollRepository,
    private readonly arrivals: Arrivals,
    private readonly waitingRoom: WaitingRoom,
  ) {}

  async publish(message: NewOutboundMessage, upload: Upload): Promise<void> {
    const { bpId, messageId } = message;
    await this.intake.accept(upload, {
      direction: 'outbound',
      bpId,
      insert: (payload) => this.messages.insert(message, payload),
      findTaken: () => this.messages.findTaken(bpId, messageId),
    });
    this.arrivals.announce(bpId);
  }

  async poll(poll: Poll, wait?: Wait): Promise<MessageList> {
    const start = await this.waitingRoom.lookUntilFound(poll.bpId, wait, () => this.list(poll));
    return { start, rest: this.polls.rest(poll, start) };
  }

  async find(bpId: string, messageId: string): Promise<OutboundMessage> {
    const message = await this.messages.find(bpId, messageId);
    if (!message) throw messageNotFound();
    return message;
  }

  async next(poll: Omit<Poll, 'size'>, wait?: Wait): Promise<OutboundMessage> {
    const [message] = await this.waitingRoom.lookUntilFound(poll.bpId, wait, () => this.first(poll));
    if (!message) throw new Problem(404, 'NO_NEXT_MESSAGE', 'No message follows lastMessageId yet.');
    return message;
  }

  private async first(poll: Omit<Poll, 'size'>): Promise<OutboundMessage[]> {
    const [listed] = await this.list({ ...poll, size: 1, cursorMustExist: true });
    if (!listed) return [];
    const message = await this.messages.find(poll.bpId, listed.messageId);
    // It has expired between the two queries, so the one after it is next.
    return message ? [message] : this.first(poll);
  }

  private async list(poll: Poll): Promise<ListedMessage[]> {
    const page = await this.polls.list(poll);
    if (page === UNKNOWN_CURSOR)
      throw new Problem(404, 'UNKNOWN_CURSOR', 'This mailbox has no message with the lastMessageId.');
    return page;
  }
}
