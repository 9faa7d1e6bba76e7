import type { ServerResponse } from 'node:http';
import { Controller, Get, HttpCode, Post, Put, Req, Res } from '@nestjs/common';
import { ApiOperation, ApiResponse, ApiTags } from '@nestjs/swagger';
import { callerOf, RequireUserRole } from '@waypost/auth';
import { Input } from '@waypost/http';
import { messageReceived } from '@waypost/kafka';
import { ApiJson } from '@waypost/openapi';
import type { Request, Response } from 'express';
import { z } from 'zod';
import { receivedEvent } from '../../events/cloud-events.js';
import { InboundService } from '../../inbound/inbound.service.js';
import { OutboundService } from '../../outbound/outbound.service.js';
import { RescanService } from '../../scanning/rescan.service.js';
import { Pages } from '../listing/pages.js';
import { Polls } from '../listing/polls.js';
import { ApiDownload, ApiProblems, ApiUpload } from '../transfer/descriptions.js';
import { Downloads } from '../transfer/downloads.js';
import { Uploads } from '../transfer/uploads.js';
import { internal, publishedMessageOf, type InternalInput } from './internal.requests.js';
import { logPartner } from './log-partner.js';

const feedEntry = messageReceived.extend({ position: z.string().describe('An opaque cursor.') });

@Controller('api/internal/v3/messages')
@ApiTags('Messages')
export class InternalV3Controller {
  constructor(
    private readonly inbound: InboundService,
    private readonly outbound: OutboundService,
    private readonly rescans: RescanService,
    private readonly uploads: Uploads,
    private readonly downloads: Downloads,
    private readonly polls: Polls,
    private readonly pages: Pages,
  ) {}

  @Put(':messageId')
  @HttpCode(201)
  @RequireUserRole('b2bmessageout_#write', { bpId: true })
  @ApiOperation({ summary: 'Publish a message to a partner' })
  @ApiUpload('TYPE_NOT_GRANTED', 'UNKNOWN_PARTNER', 'PARTNER_CLOSED')
  publish(@Input(internal.publish) input: InternalInput<'publish'>, @Req() request: Request): Promise<void> {
    const message = publishedMessageOf(input, request, this.uploads.mediaTypes);
    return this.outbound.publish(message, this.uploads.read(request, input['content-digest']));
  }

  @Get()
  @RequireUserRole('b2bmessagein_#read')
  @ApiOperation({ summary: 'Read the feed of inbound messages' })
  @ApiJson(200, 'The announcements after the cursor, oldest first.', z.object({ messages: z.array(feedEntry) }))
  @ApiProblems('UNKNOWN_POSITION', 'TOO_MANY_WAITING_POLLS')
  async feed(@Input(internal.feed) input: InternalInput<'feed'>, @Res() response: ServerResponse): Promise<void> {
    const { after, size, bpId, messageType, unanswered, prefer } = input;
    const caller = callerOf(response.req);
    const wait = this.polls.wait(prefer, caller.key, response);
    await this.pages.feed(response, {
      name: 'messages',
      size,
      after,
      list: (piece, isFirst) =>
        this.inbound.readFeed({ ...piece, bpId, messageType, unanswered }, caller, isFirst ? wait : undefined),
      cursorOf: ({ position }) => position,
      show: (entry): z.input<typeof feedEntry> => ({ ...receivedEvent(entry).data, position: entry.position }),
    });
  }

  @Get(':messageId')
  @RequireUserRole('b2bmessagein_#read')
  @ApiOperation({ summary: 'Download an inbound message' })
  @ApiDownload(['MESSAGE_NOT_FOUND', 'SCAN_PENDING', 'SCAN_FAILED', 'THREATS_FOUND'])
  async download(@Input(internal.download) input: InternalInput<'download'>, @Res() response: Response): Promise<void> {
    const message = logPartner(response.req, await this.inbound.find(input.messageId, callerOf(response.req)));
    await this.downloads.send(this.inbound.unlessBlocked(message), input, response);
  }

  @Post(':messageId/scan')
  @HttpCode(202)
  @RequireUserRole('b2bmessagein_#write')
  @ApiOperation({ summary: 'Scan an inbound message again or, with scanning off, release it' })
  @ApiResponse({ status: 202, description: 'The outcome will be announced.' })
  @ApiProblems('MESSAGE_NOT_FOUND', 'SCANNING_OFF')
  async scan(@Input(internal.scan) { messageId }: InternalInput<'scan'>, @Req() request: Request): Promise<void> {
    const message = logPartner(request, await this.inbound.find(messageId, callerOf(request), 'change'));
    await this.rescans.request(message, callerOf(request));
  }
}
