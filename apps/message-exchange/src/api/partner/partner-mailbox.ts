import type { ServerResponse } from 'node:http';
import { Injectable } from '@nestjs/common';
import { CallerKey, type Wait } from '@waypost/concurrency';
import type { OutboundMessage } from '../../messages/store/tables/message.entities.js';
import { OutboundService } from '../../outbound/outbound.service.js';
import { Polls } from '../listing/polls.js';
import { isWithdrawn } from '../transfer/downloads.js';
import { MessageLists, type ListFormat } from './message-lists.js';
import type { PartnerInput } from './partner.requests.js';

/** A partner's requests to read, which mean the same in both versions of the API. */
@Injectable()
export class PartnerMailbox {
  constructor(
    private readonly lists: MessageLists,
    private readonly outbound: OutboundService,
    private readonly polls: Polls,
  ) {}

  async sendList(input: PartnerInput<'poll'>, response: ServerResponse, format: ListFormat): Promise<void> {
    const { 'bp-id': bpId, lastMessageId, topicName, groupId, partnerTopic, partnerExternalReference } = input;
    const [size, { details, unanswered }] = [this.polls.size(input.size), input];
    const poll = {
      bpId,
      lastMessageId,
      topicName,
      groupId,
      partnerTopic,
      partnerExternalReference,
      size,
      details,
      unanswered,
    };
    await this.lists.send(await this.outbound.poll(poll, this.waitOf(input, response)), bpId, response, format);
  }

  find(input: PartnerInput<'download'>): Promise<OutboundMessage> {
    return this.outbound.find(input['bp-id'], input.messageId);
  }

  async sendNext(
    input: PartnerInput<'next'>,
    response: ServerResponse,
    send: (message: OutboundMessage) => Promise<void>,
  ): Promise<void> {
    const { 'bp-id': bpId, lastMessageId, topicName, partnerTopic, partnerExternalReference } = input;
    const poll = { bpId, lastMessageId, topicName, partnerTopic, partnerExternalReference };
    try {
      await send(await this.outbound.next(poll, this.waitOf(input, response)));
    } catch (error) {
      if (!isWithdrawn(error)) throw error;
      await this.sendNext(input, response, send);
    }
  }

  private waitOf(input: { 'bp-id': string; prefer?: string }, response: ServerResponse): Wait | undefined {
    return this.polls.wait(input.prefer, CallerKey.partner(input['bp-id']), response);
  }
}
