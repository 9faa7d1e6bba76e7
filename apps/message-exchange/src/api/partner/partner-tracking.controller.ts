import { Controller, Get, Header, Put, Req, Res, UseGuards } from '@nestjs/common';
import { ApiOperation, ApiTags } from '@nestjs/swagger';
import { callerOf, RequirePartnerRole } from '@waypost/auth';
import { Input, RequestShape, type InputOf } from '@waypost/http';
import { ApiJson } from '@waypost/openapi';
import type { Request, Response } from 'express';
import { shareOf } from '../../messages/memory-share.js';
import { Deliveries } from '../../tracking/deliveries.js';
import { Statuses } from '../../tracking/statuses.js';
import { searchQuery } from '../listing/search-fields.js';
import { Documents } from '../tracking/documents.js';
import { ApiReceipt, receipt } from '../tracking/receipts.js';
import { partnerStatus, statusOf } from '../tracking/status-document.js';
import { statusPage, StatusPages } from '../tracking/status-pages.js';
import { ApiProblems } from '../transfer/descriptions.js';
import { bpIdHeader, messagePath } from '../transfer/fields.js';
import { SuspensionGuard } from './suspension.guard.js';

const one = new RequestShape({ path: messagePath, headers: bpIdHeader, strict: true });
const search = new RequestShape({ query: searchQuery, headers: bpIdHeader, strict: true });

@Controller('api/partner/v4')
@UseGuards(SuspensionGuard)
@ApiTags('Tracking')
export class PartnerTrackingController {
  constructor(
    private readonly statuses: Statuses,
    private readonly deliveries: Deliveries,
    private readonly documents: Documents,
    private readonly pages: StatusPages,
  ) {}

  @Put('messages/:messageId/receipt')
  @RequirePartnerRole('b2bmessageout_#read')
  @ApiOperation({ summary: 'Acknowledge or reject a message' })
  @ApiReceipt()
  async answer(@Input(one) { messageId, 'bp-id': bpId }: InputOf<typeof one>, @Req() request: Request): Promise<void> {
    await this.deliveries.answerOutbound(
      { bpId, messageId },
      await this.documents.read(request, receipt),
      callerOf(request),
    );
  }

  @Get('sent')
  @RequirePartnerRole('b2bmessagein_#write')
  @ApiOperation({ summary: 'Search the statuses of your uploads' })
  @ApiJson(200, 'Newest first.', statusPage(partnerStatus))
  searchSent(
    @Input(search) { 'bp-id': bpId, ...filters }: InputOf<typeof search>,
    @Res() response: Response,
  ): Promise<void> {
    return this.pages.send(response, 'inbound', { ...filters, bpId }, partnerStatus, shareOf(bpId, 'outgoing'));
  }

  @Get('sent/:messageId')
  @Header('content-type', 'application/json')
  @RequirePartnerRole('b2bmessagein_#write')
  @ApiOperation({ summary: 'Get the status of one of your uploads' })
  @ApiJson(200, 'Its status.', partnerStatus)
  @ApiProblems('MESSAGE_NOT_FOUND')
  async sentStatus(
    @Input(one) { messageId, 'bp-id': bpId }: InputOf<typeof one>,
    @Req() request: Request,
  ): Promise<object> {
    return statusOf(
      await this.statuses.find({ direction: 'inbound', bpId, messageId }, callerOf(request)),
      partnerStatus,
    );
  }
}
