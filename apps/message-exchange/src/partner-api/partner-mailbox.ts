import type { ServerResponse } from 'node:http';
import { Injectable } from '@nestjs/common';
import type { ListedMessage, OutboundMessage } from '../mailbox/message.js';
import { OutboundService } from '../mailbox/outbound.service.js';
import type { Wait } from '../mailbox/waiting-room.js';
import { Polls } from '../transfer/polls.js';
import type { PartnerInput } from './partner.requests.js';

/** A partner's requests to read, which mean the same in both versions of the API. */
@Injectable()
export class PartnerMailbox {
  constructor(
    private readonly outbound: OutboundService,
    private readonly polls: Polls,
  ) {}

  poll(input: PartnerInput<'poll'>, response: ServerResponse): Promise<ListedMessage[]> {
    const { 'bp-id': bpId, lastMessageId, topicName, groupId, partnerTopic, partnerExternalReference } = input;
    const size = this.polls.size(input.size);
    const poll = { bpId, lastMessageId, topicName, groupId, partnerTopic, partnerExternalReference, size };
    return this.outbound.poll(poll, this.waitOf(input, response));
  }

  find(input: PartnerInput<'download'>): Promise<OutboundMessage> {
    return this.outbound.find(input['bp-id'], input.messageId);
  }

  next(input: PartnerInput<'next'>, response: ServerResponse): Promise<OutboundMessage> {
    const { 'bp-id': bpId, lastMessageId, topicName, partnerTopic, partnerExternalReference } = input;
    return this.outbound.next(
      { bpId, lastMessageId, topicName, partnerTopic, partnerExternalReference },
      this.waitOf(input, response),
    );
  }

  private waitOf(input: { 'bp-id': string; prefer?: string }, response: ServerResponse): Wait | undefined {
    return this.polls.wait(input.prefer, `partner ${input['bp-id']}`, response);
  }
}
