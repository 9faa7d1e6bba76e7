import type { ServerResponse } from 'node:http';
import { Controller, Get, HttpCode, Post, Put, Res } from '@nestjs/common';
import { ApiOperation, ApiResponse, ApiTags } from '@nestjs/swagger';
import { callerOf, RequireUserRole } from '@waypost/auth';
import { Input, sendCreated, sendText } from '@waypost/http';
import { messageReceived } from '@waypost/kafka';
import { ApiJson, ApiProblems } from '@waypost/openapi';
import { z } from 'zod';
import { InboundService } from '../mailbox/inbound.service.js';
import { OutboundService } from '../mailbox/outbound.service.js';
import { RescanService } from '../scanning/rescan.service.js';
import { ApiDownload, ApiExchangeProblems, ApiUpload, ApiWait } from '../transfer/descriptions.js';
import { Downloads } from '../transfer/downloads.js';
import { Polls } from '../transfer/polls.js';
import { INCOMING, OUTGOING } from '../transfer/roles.js';
import { Uploads } from '../transfer/uploads.js';
import { internal, type InternalInput } from './internal.requests.js';

const feedPage = z.object({
  messages: z.array(messageReceived.extend({ position: z.string().describe('An opaque cursor.') })),
});

@Controller('api/internal/v3/messages')
@ApiTags('Messages')
@ApiExchangeProblems()
export class InternalV3Controller {
  constructor(
    private readonly inbound: InboundService,
    private readonly outbound: OutboundService,
    private readonly rescans: RescanService,
    private readonly uploads: Uploads,
    private readonly downloads: Downloads,
    private readonly polls: Polls,
  ) {}

  @Put(':messageId')
  @RequireUserRole(OUTGOING, 'write', { bpId: true })
  @ApiOperation({ summary: 'Publish a message to a partner' })
  @ApiUpload()
  async publish(
    @Input(internal.publish) input: InternalInput<'publish'>,
    @Res() response: ServerResponse,
  ): Promise<void> {
    const { message, upload } = this.uploads.read(input, response);
    await this.outbound.publish(
      { topicName: input.topicName, groupId: input.groupId, metadata: input['mes-metadata'], ...message },
      upload,
    );
    sendCreated(response);
  }

  @Get()
  @RequireUserRole(INCOMING, 'read')
  @ApiOperation({ summary: 'Read the feed of inbound messages' })
  @ApiJson(200, 'The announcements after the cursor, oldest first.', feedPage)
  @ApiWait()
  async feed(@Input(internal.feed) input: InternalInput<'feed'>, @Res() response: ServerResponse): Promise<void> {
    const { after, size, bpId, messageType, prefer } = input;
    const wait = this.polls.wait(prefer, `application ${callerOf(response.req).subject}`, response);
    const entries = await this.inbound.readFeed({ after, size: this.polls.size(size), bpId, messageType }, wait);
    const page: z.input<typeof feedPage> = { messages: entries.map(({ body, position }) => ({ ...body, position })) };
    sendText(response, 'application/json', JSON.stringify(page));
  }

  @Get(':messageId')
  @RequireUserRole(INCOMING, 'read')
  @ApiOperation({ summary: 'Download an inbound message' })
  @ApiDownload()
  @ApiProblems({ 403: 'The token lacks the role, or the malware scan status blocks the message.' })
  async download(
    @Input(internal.download) input: InternalInput<'download'>,
    @Res() response: ServerResponse,
  ): Promise<void> {
    await this.downloads.send(await this.inbound.find(input.messageId), input, response);
  }

  @Post(':messageId/scan')
  @HttpCode(202)
  @RequireUserRole(INCOMING, 'write')
  @ApiOperation({ summary: 'Scan an inbound message again or, with scanning off, release it' })
  @ApiResponse({ status: 202, description: 'The outcome will be announced.' })
  @ApiProblems({ 404: 'There is no such message, or it has expired.', 409: 'Scanning is off, and threats were found.' })
  scan(@Input(internal.scan) { messageId }: InternalInput<'scan'>): Promise<void> {
    return this.rescans.request(messageId);
  }
}
