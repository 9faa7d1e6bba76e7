import type { ServerResponse } from 'node:http';
import { Controller, Get, Inject, Put, Res, UseGuards, type CanActivate } from '@nestjs/common';
import { ApiOperation, ApiResponse, ApiTags } from '@nestjs/swagger';
import { RequirePartnerRole } from '@waypost/auth';
import { charsetOf, Input, sendCreated } from '@waypost/http';
import { SETTINGS } from '@waypost/service';
import { InboundService } from '../mailbox/inbound.service.js';
import type { Settings } from '../settings.js';
import { ApiDownload, ApiExchangeProblems, ApiUpload, ApiWait } from '../transfer/descriptions.js';
import { Downloads } from '../transfer/downloads.js';
import { XML } from '../transfer/media-types.js';
import { INCOMING, OUTGOING } from '../transfer/roles.js';
import { Uploads } from '../transfer/uploads.js';
import { PartnerMailbox } from './partner-mailbox.js';
import { onlyXml, XML_LIST, xmlListSchema } from './partner-v3.responses.js';
import { v3, type PartnerInput } from './partner.requests.js';
import { checkedXml, type XmlLimits } from './xml/checked-xml.js';

/** A guard, because it then runs before the others, and refusals carry the header too. RFC 9745 asks for a date. */
const markDeprecated: CanActivate = {
  canActivate(context) {
    context.switchToHttp().getResponse<ServerResponse>().setHeader('deprecation', '@1798156800');
    return true;
  },
};

@Controller('api/partner/v3/messages')
@UseGuards(markDeprecated)
@ApiTags('Messages')
@ApiExchangeProblems()
export class PartnerV3Controller {
  private readonly xmlLimits: XmlLimits;

  constructor(
    @Inject(SETTINGS) { limits, messageexchange }: Settings,
    private readonly mailbox: PartnerMailbox,
    private readonly inbound: InboundService,
    private readonly uploads: Uploads,
    private readonly downloads: Downloads,
  ) {
    this.xmlLimits = { maxNesting: limits.maxNesting, maxTokenSize: messageexchange.limits.maxXmlTokenSize };
  }

  @Get()
  @RequirePartnerRole(OUTGOING, 'read')
  @ApiOperation({ summary: 'Poll for new messages', deprecated: true })
  @ApiResponse({
    status: 200,
    description: 'The messages after the cursor, oldest first.',
    content: { [XML]: { schema: xmlListSchema } },
  })
  @ApiWait()
  poll(@Input(v3.poll) input: PartnerInput<'poll'>, @Res() response: ServerResponse): Promise<void> {
    return this.mailbox.sendList(input, response, XML_LIST);
  }

  @Put(':messageId')
  @RequirePartnerRole(INCOMING, 'write')
  @ApiOperation({ summary: 'Upload a well-formed XML message', deprecated: true })
  @ApiUpload()
  async upload(@Input(v3.upload) input: PartnerInput<'upload'>, @Res() response: ServerResponse): Promise<void> {
    const { message, upload } = this.uploads.read(input, response, [XML]);
    await this.inbound.upload(message, {
      ...upload,
      chunks: checkedXml(upload.chunks, charsetOf(message.contentType), this.xmlLimits),
    });
    sendCreated(response);
  }

  @Get(':messageId')
  @RequirePartnerRole(OUTGOING, 'read')
  @ApiOperation({ summary: 'Download an XML message', deprecated: true })
  @ApiDownload()
  async download(@Input(v3.download) input: PartnerInput<'download'>, @Res() response: ServerResponse): Promise<void> {
    await this.downloads.send(onlyXml(await this.mailbox.find(input)), input, response);
  }

  @Get(':lastMessageId/next')
  @RequirePartnerRole(OUTGOING, 'read')
  @ApiOperation({ summary: 'Download the XML message that follows another', deprecated: true })
  @ApiDownload(['message-id'])
  @ApiWait()
  async next(@Input(v3.next) input: PartnerInput<'next'>, @Res() response: ServerResponse): Promise<void> {
    const message = onlyXml(await this.mailbox.next(input, response));
    await this.downloads.send(message, input, response, { 'message-id': message.messageId });
  }
}
