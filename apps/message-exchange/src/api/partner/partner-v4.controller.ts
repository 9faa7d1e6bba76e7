import { Controller, Get, HttpCode, Put, Req, Res, UseGuards } from '@nestjs/common';
import { ApiOperation, ApiTags } from '@nestjs/swagger';
import { RequirePartnerRole } from '@waypost/auth';
import { Input } from '@waypost/http';
import { ApiJson } from '@waypost/openapi';
import type { Request, Response } from 'express';
import { InboundService } from '../../inbound/inbound.service.js';
import { ApiDownload, ApiProblems, ApiUpload, NEXT, PARTNER_DOWNLOAD } from '../transfer/descriptions.js';
import { Downloads } from '../transfer/downloads.js';
import { messageOf } from '../transfer/fields.js';
import { Uploads } from '../transfer/uploads.js';
import { PartnerMailbox } from './partner-mailbox.js';
import { headersOf, JSON_LIST, MESSAGE_HEADERS, messageList } from './partner-v4.responses.js';
import { v4, type PartnerInput } from './partner.requests.js';
import { SuspensionGuard } from './suspension.guard.js';

@Controller('api/partner/v4/messages')
@UseGuards(SuspensionGuard)
@ApiTags('Messages')
export class PartnerV4Controller {
  constructor(
    private readonly mailbox: PartnerMailbox,
    private readonly inbound: InboundService,
    private readonly uploads: Uploads,
    private readonly downloads: Downloads,
  ) {}

  @Get()
  @RequirePartnerRole('b2bmessageout_#read')
  @ApiOperation({ summary: 'Poll for new messages' })
  @ApiJson(200, 'The messages after the cursor, oldest first.', messageList)
  @ApiProblems('TOO_MANY_WAITING_POLLS')
  poll(@Input(v4.poll) input: PartnerInput<'poll'>, @Res() response: Response): Promise<void> {
    return this.mailbox.sendList(input, response, JSON_LIST);
  }

  @Put(':messageId')
  @HttpCode(201)
  @RequirePartnerRole('b2bmessagein_#write')
  @ApiOperation({ summary: 'Upload a message' })
  @ApiUpload('TYPE_NOT_ALLOWED', 'QUOTA_EXCEEDED')
  upload(@Input(v4.upload) input: PartnerInput<'upload'>, @Req() request: Request): Promise<void> {
    const message = messageOf(input, request, this.uploads.mediaTypes);
    return this.inbound.upload(message, this.uploads.read(request, input['content-digest']));
  }

  @Get(':messageId')
  @RequirePartnerRole('b2bmessageout_#read')
  @ApiOperation({ summary: 'Download a message' })
  @ApiDownload(PARTNER_DOWNLOAD, MESSAGE_HEADERS)
  async download(@Input(v4.download) input: PartnerInput<'download'>, @Res() response: Response): Promise<void> {
    const message = await this.mailbox.find(input);
    await this.downloads.send(message, input, response, headersOf(message));
  }

  @Get(':lastMessageId/next')
  @RequirePartnerRole('b2bmessageout_#read')
  @ApiOperation({ summary: 'Download the message that follows another' })
  @ApiDownload(NEXT, MESSAGE_HEADERS)
  next(@Input(v4.next) input: PartnerInput<'next'>, @Res() response: Response): Promise<void> {
    return this.mailbox.sendNext(input, response, (message) =>
      this.downloads.send(message, input, response, headersOf(message)),
    );
  }
}
