import { Controller, Get, HttpCode, Inject, Put, Req, Res, UseGuards } from '@nestjs/common';
import { ApiOperation, ApiResponse, ApiTags } from '@nestjs/swagger';
import { RequirePartnerRole } from '@waypost/auth';
import { CallerKey, MemoryBudget, takeTurn } from '@waypost/concurrency';
import { charsetOf, Input } from '@waypost/http';
import { SETTINGS } from '@waypost/service';
import type { Request, Response } from 'express';
import { InboundService } from '../../inbound/inbound.service.js';
import { shareOf } from '../../messages/memory-share.js';
import type { Settings } from '../../settings.js';
import { ApiDownload, ApiProblems, ApiUpload, NEXT, PARTNER_DOWNLOAD } from '../transfer/descriptions.js';
import { Downloads } from '../transfer/downloads.js';
import { messageOf } from '../transfer/fields.js';
import { XML } from '../transfer/media-types.js';
import { Uploads } from '../transfer/uploads.js';
import { PartnerMailbox } from './partner-mailbox.js';
import { onlyXml, XML_LIST, xmlListSchema } from './partner-v3.responses.js';
import { v3, type PartnerInput } from './partner.requests.js';
import { SuspensionGuard } from './suspension.guard.js';
import { checkedXml } from './xml/checked-xml.js';
import type { XmlLimits } from './xml/well-formedness.js';

@Controller('api/partner/v3/messages')
@UseGuards(SuspensionGuard)
@ApiTags('Messages')
export class PartnerV3Controller {
  private readonly xmlLimits: XmlLimits;

  constructor(
    @Inject(SETTINGS) { limits, messageexchange }: Settings,
    private readonly mailbox: PartnerMailbox,
    private readonly inbound: InboundService,
    private readonly uploads: Uploads,
    private readonly downloads: Downloads,
    private readonly memory: MemoryBudget,
  ) {
    this.xmlLimits = { maxNesting: limits.maxNesting, maxTokenSize: messageexchange.limits.maxXmlTokenSize };
  }

  @Get()
  @RequirePartnerRole('b2bmessageout_#read')
  @ApiOperation({ summary: 'Poll for new messages', deprecated: true })
  @ApiResponse({
    status: 200,
    description: 'The messages after the cursor, oldest first.',
    content: { [XML]: { schema: xmlListSchema } },
  })
  @ApiProblems('TOO_MANY_WAITING_POLLS')
  poll(@Input(v3.poll) input: PartnerInput<'poll'>, @Res() response: Response): Promise<void> {
    return this.mailbox.sendList(input, response, XML_LIST);
  }

  @Put(':messageId')
  @HttpCode(201)
  @RequirePartnerRole('b2bmessagein_#write')
  @ApiOperation({ summary: 'Upload a well-formed XML message', deprecated: true })
  @ApiUpload('TYPE_NOT_ALLOWED', 'QUOTA_EXCEEDED', 'INVALID_XML')
  upload(@Input(v3.upload) input: PartnerInput<'upload'>, @Req() request: Request): Promise<void> {
    const message = messageOf(input, request, [XML]);
    const upload = this.uploads.read(request, input['content-digest']);
    const allowance = {
      turn: () => takeTurn(CallerKey.partner(message.bpId)),
      memory: this.memory.open(shareOf(message.bpId, 'incoming')),
    };
    const chunks = checkedXml(upload.chunks, charsetOf(message.contentType), this.xmlLimits, allowance);
    return this.inbound.upload(message, { ...upload, chunks }).finally(() => allowance.memory.release());
  }

  @Get(':messageId')
  @RequirePartnerRole('b2bmessageout_#read')
  @ApiOperation({ summary: 'Download an XML message', deprecated: true })
  @ApiDownload(PARTNER_DOWNLOAD)
  async download(@Input(v3.download) input: PartnerInput<'download'>, @Res() response: Response): Promise<void> {
    await this.downloads.send(onlyXml(await this.mailbox.find(input)), input, response);
  }

  @Get(':lastMessageId/next')
  @RequirePartnerRole('b2bmessageout_#read')
  @ApiOperation({ summary: 'Download the XML message that follows another', deprecated: true })
  @ApiDownload(NEXT, ['message-id'])
  next(@Input(v3.next) input: PartnerInput<'next'>, @Res() response: Response): Promise<void> {
    return this.mailbox.sendNext(input, response, (message) =>
      this.downloads.send(onlyXml(message), input, response, { 'message-id': message.messageId }),
    );
  }
}
