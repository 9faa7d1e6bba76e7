import { Controller, Get, Header, Put, Req, Res } from '@nestjs/common';
import { ApiOperation, ApiTags } from '@nestjs/swagger';
import { callerOf, RequireUserRole } from '@waypost/auth';
import { documentOf, Input } from '@waypost/http';
import { ApiJson, ApiJsonBody } from '@waypost/openapi';
import type { Request, Response } from 'express';
import { z } from 'zod';
import { PartnersService } from '../../partners/partners.service.js';
import { Pages } from '../listing/pages.js';
import { next } from '../listing/search-fields.js';
import { Documents } from '../tracking/documents.js';
import { moment } from '../tracking/status-document.js';
import { ApiProblems } from '../transfer/descriptions.js';
import { partnerBody } from './operator.bodies.js';
import { OPERATOR, tracking, type TrackingInput } from './tracking.requests.js';

const partner = z.object({
  bpId: z.string(),
  name: z.string().optional(),
  contact: z.string().optional(),
  waiting: z
    .int()
    .describe('Messages that were published to it and are not downloaded yet, the overdue ones included.'),
  overdue: z.int(),
  waitingBytes: z.int(),
  oldestWaitingAt: moment.optional(),
  lastPollAt: moment.optional().describe('It may be a minute late.'),
  lastUploadAt: moment.optional(),
  suspended: z.boolean(),
  closed: z.boolean(),
  messageTypes: z.array(z.string()).optional().describe('The only types that it may upload.'),
  inboundBytes: z.int().describe('What counts towards its quota: uploads that wait, and unfinished resumable ones.'),
  maxInboundBytes: z.int().optional(),
});

@Controller('api/internal/v3')
@ApiTags('Operations')
export class PartnersController {
  constructor(
    private readonly partners: PartnersService,
    private readonly documents: Documents,
    private readonly pages: Pages,
  ) {}

  @Get('partners')
  @RequireUserRole(OPERATOR)
  @ApiOperation({ summary: 'List partners, with what waits for them' })
  @ApiJson(200, 'In the order of their ids.', z.object({ partners: z.array(partner), next }))
  listPartners(
    @Input(tracking.partners) { after, size, closed = false }: TrackingInput<'partners'>,
    @Res() response: Response,
  ): Promise<void> {
    return this.pages.search(response, {
      name: 'partners',
      size,
      after,
      list: (piece) => this.partners.list(piece.after ?? '', piece.size, closed),
      cursorOf: ({ bpId }) => bpId,
      show: (row) => documentOf(partner, row),
    });
  }

  @Get('partners/:bpId')
  @Header('content-type', 'application/json')
  @RequireUserRole(OPERATOR)
  @ApiOperation({ summary: 'Get one partner' })
  @ApiJson(200, 'The partner.', partner)
  @ApiProblems('PARTNER_NOT_FOUND')
  async getPartner(@Input(tracking.partner) { bpId }: TrackingInput<'partner'>): Promise<object> {
    return documentOf(partner, await this.partners.find(bpId));
  }

  @Put('partners/:bpId')
  @Header('content-type', 'application/json')
  @RequireUserRole('b2boperations_#write')
  @ApiOperation({
    summary: 'Create, describe, limit, suspend or close a partner. A field that is left out stays as it is',
  })
  @ApiJsonBody(partnerBody)
  @ApiJson(200, 'The partner.', partner)
  @ApiProblems('BODY_TOO_LARGE', 'UNSUPPORTED_MEDIA_TYPE')
  async setPartner(
    @Input(tracking.partner) { bpId }: TrackingInput<'partner'>,
    @Req() request: Request,
  ): Promise<object> {
    const wanted = await this.documents.read(request, partnerBody);
    return documentOf(partner, await this.partners.update(bpId, wanted, callerOf(request)));
  }
}
