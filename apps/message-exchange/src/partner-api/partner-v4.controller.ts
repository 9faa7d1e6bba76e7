import type { ServerResponse } from 'node:http';
import { Controller, Get, Put, Res } from '@nestjs/common';
import { ApiOperation, ApiTags } from '@nestjs/swagger';
import { RequirePartnerRole } from '@waypost/auth';
import { Input, sendCreated } from '@waypost/http';
import { ApiJson } from '@waypost/openapi';
import { InboundService } from '../mailbox/inbound.service.js';
import { ApiDownload, ApiExchangeProblems, ApiUpload, ApiWait } from '../transfer/descriptions.js';
import { Downloads } from '../transfer/downloads.js';
import { INCOMING, OUTGOING } from '../transfer/roles.js';
import { Uploads } from '../transfer/uploads.js';
import { PartnerMailbox } from './partner-mailbox.js';
import { headersOf, MESSAGE_HEADERS, messageList, JSON_LIST } from './partner-v4.responses.js';
import { v4, type PartnerInput } from './partner.requests.js';

@Controller('api/partner/v4/messages')
@ApiTags('Messages')
@ApiExchangeProblems()
export class PartnerV4Controller {
  constructor(
    private readonly mailbox: PartnerMailbox,
    private readonly inbound: InboundService,
    private readonly uploads: Uploads,
    private readonly downloads: Downloads,
  ) {}

  @Get()
  @RequirePartnerRole(OUTGOING, 'read')
  @ApiOperation({ summary: 'Poll for new messages' })
  @ApiJson(200, 'The messages after the cursor, oldest first.', messageList)
  @ApiWait()
  poll(@Input(v4.poll) input: PartnerInput<'poll'>, @Res() response: ServerResponse): Promise<void> {
    return this.mailbox.sendList(input, response, JSON_LIST);
  }

  @Put(':messageId')
  @RequirePartnerRole(INCOMING, 'write')
  @ApiOperation({ summary: 'Upload a message' })
  @ApiUpload()
  async upload(@Input(v4.upload) input: PartnerInput<'upload'>, @Res() response: ServerResponse): Promise<void> {
    const { message, upload } = this.uploads.read(input, response);
    await this.inbound.upload(message, upload);
    sendCreated(response);
  }

  @Get(':messageId')
  @RequirePartnerRole(OUTGOING, 'read')
  @ApiOperation({ summary: 'Download a message' })
  @ApiDownload(MESSAGE_HEADERS)
  async download(@Input(v4.download) input: PartnerInput<'download'>, @Res() response: ServerResponse): Promise<void> {
    const message = await this.mailbox.find(input);
    await this.downloads.send(message, input, response, headersOf(message));
  }

  @Get(':lastMessageId/next')
  @RequirePartnerRole(OUTGOING, 'read')
  @ApiOperation({ summary: 'Download the message that follows another' })
  @ApiDownload(MESSAGE_HEADERS)
  @ApiWait()
  async next(@Input(v4.next) input: PartnerInput<'next'>, @Res() response: ServerResponse): Promise<void> {
    const message = await this.mailbox.next(input, response);
    await this.downloads.send(message, input, response, headersOf(message));
  }
}
