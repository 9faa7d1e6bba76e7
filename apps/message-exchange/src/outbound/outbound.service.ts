import { Injectable } from '@nestjs/common';
import { CallerKey, type Wait } from '@waypost/concurrency';
import { log } from '@waypost/service';
import { Intake, type Upload } from '../messages/intake.js';
import { LookUpRepository } from '../messages/store/delivery/look-up.repository.js';
import {
  PollRepository,
  UNKNOWN_CURSOR,
  type PagedMessage,
  type Poll,
} from '../messages/store/listing/poll.repository.js';
import { OutboundRepository } from '../messages/store/storing/outbound.repository.js';
import type { ListedMessage, NewOutboundMessage, OutboundMessage } from '../messages/store/tables/message.entities.js';
import { PartnerRules } from '../partners/partner-rules.js';
import { PartnersService } from '../partners/partners.service.js';
import { PollTimes } from '../partners/poll-times.js';
import { problem } from '../problems.js';
import { Teams } from '../teams/teams.js';
import { ArrivalNotifier } from '../waiting/arrival-notifier.js';
import { WaitingPolls } from '../waiting/waiting-polls.js';

export interface MessageList {
  start: ListedMessage[];
  /** Further pieces, none of them empty. */
  rest?: AsyncIterable<ListedMessage[]>;
}

/** Messages from internal applications to partners. */
@Injectable()
export class OutboundService {
  constructor(
    private readonly intake: Intake,
    private readonly messages: OutboundRepository,
    private readonly lookUps: LookUpRepository,
    private readonly polls: PollRepository,
    private readonly arrivals: ArrivalNotifier,
    private readonly waitingPolls: WaitingPolls,
    private readonly partners: PartnersService,
    private readonly rules: PartnerRules,
    private readonly pollTimes: PollTimes,
    private readonly teams: Teams,
  ) {}

  async publish(message: NewOutboundMessage, upload: Upload): Promise<void> {
    const { bpId, messageId, topicName, traceparent } = message;
    const isOwn = (some: { messageType: string }): boolean => this.teams.reaches(upload.sender, 'exchange', some);
    if (!isOwn(message)) throw problem('TYPE_NOT_GRANTED');
    this.rules.refuseIfClosed(bpId);
    await this.partners.refuseIfUnknown(bpId);
    const earlier = await this.intake.accept(upload, {
      direction: 'outbound',
      bpId,
      traceparent,
      insert: (payload) => this.messages.insert(message, payload),
      findTaken: () => this.lookUps.findOutbound(message, upload.sender.key),
      isOwn,
    });
    if (earlier && earlier.topicName !== topicName) {
      const entry = { bpId, messageId, topicName, storedTopicName: earlier.topicName };
      log.warn(entry, 'a message was published again into another topic, where it will never appear');
    }
    this.arrivals.announce(bpId);
  }

  async poll(poll: Poll, wait?: Wait): Promise<MessageList> {
    const start = await this.waitingPolls.lookUntilFound(poll.bpId, wait, () => this.list(poll));
    return { start, rest: this.polls.rest(poll, start) };
  }

  async find(bpId: string, messageId: string): Promise<OutboundMessage> {
    const message = await this.lookUps.findOutbound({ bpId, messageId }, CallerKey.partner(bpId));
    if (!message?.available) throw problem('MESSAGE_NOT_FOUND');
    return message;
  }

  async next(poll: Omit<Poll, 'size'>, wait?: Wait): Promise<OutboundMessage> {
    const [message] = await this.waitingPolls.lookUntilFound(poll.bpId, wait, () => this.first(poll));
    if (!message) throw problem('NO_NEXT_MESSAGE');
    return message;
  }

  private async first(poll: Omit<Poll, 'size'>): Promise<OutboundMessage[]> {
    const [listed] = await this.list({ ...poll, size: 1, cursorMustExist: true });
    if (!listed) return [];
    const message = await this.lookUps.findOutbound({ ...listed, bpId: poll.bpId }, CallerKey.partner(poll.bpId));
    // It has expired between the two queries, so the one after it is next.
    return message?.available ? [message] : this.first(poll);
  }

  private async list(poll: Poll): Promise<PagedMessage[]> {
    // A waiting poll may have begun before the suspension.
    this.rules.refuseIfSuspended(poll.bpId);
    this.pollTimes.note(poll.bpId);
    const page = await this.polls.list(poll);
    if (page === UNKNOWN_CURSOR) throw problem('UNKNOWN_CURSOR');
    return page;
  }
}
