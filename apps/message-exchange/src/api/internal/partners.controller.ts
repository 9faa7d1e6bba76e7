import { Controller, Get, Header, Put, Req, Res } from '@nestjs/common';
import { ApiOperation, ApiTags } from '@nestjs/swagger';
import { callerOf, RequireUserRole } from '@waypost/auth';
import { Input } from '@waypost/http';
import { ApiJson, ApiJsonBody } from '@waypost/openapi';
import type { Request, Response } from 'express';
import { z } from 'zod';
import { AUDIT_ACTIONS } from '../../audit/audit.entity.js';
import { AuditRepository } from '../../audit/audit.repository.js';
import { DIRECTIONS } from '../../messages/store/tables/directions.js';
import { PartnersService } from '../../partners/partners.service.js';
import { Pages } from '../listing/pages.js';
import { next } from '../listing/search-fields.js';
import { Documents } from '../tracking/documents.js';
import { documentOf, moment } from '../tracking/status-document.js';
import { ApiProblems } from '../transfer/descriptions.js';
import { OPERATOR, partnerBody, tracking, type TrackingInput } from './tracking.requests.js';

const partner = z.object({
  bpId: z.string(),
  waiting: z
    .int()
    .describe('Messages that were published to it and are not downloaded yet, the overdue ones included.'),
  overdue: z.int(),
  waitingBytes: z.int(),
  oldestWaitingAt: moment.optional(),
  lastPollAt: moment.optional().describe('It may be a minute late.'),
  lastUploadAt: moment.optional(),
  suspended: z.boolean(),
  maxInboundBytes: z.int().optional(),
});

const auditEntry = z.object({
  at: moment,
  action: z.enum(AUDIT_ACTIONS),
  subject: z.string().describe("The `sub` of the caller's token."),
  bpId: z.string(),
  direction: z.enum(DIRECTIONS).optional(),
  messageId: z.guid().optional(),
  maxInboundBytes: z.int().optional().describe('The quota that was set. Without it, the quota was lifted.'),
});

@Controller('api/internal/v3')
@ApiTags('Operations')
export class PartnersController {
  constructor(
    private readonly partners: PartnersService,
    private readonly auditList: AuditRepository,
    private readonly documents: Documents,
    private readonly pages: Pages,
  ) {}

  @Get('partners')
  @RequireUserRole(OPERATOR)
  @ApiOperation({ summary: 'List partners, with what waits for them' })
  @ApiJson(200, 'In the order of their ids.', z.object({ partners: z.array(partner), next }))
  listPartners(
    @Input(tracking.partners) { after, size }: TrackingInput<'partners'>,
    @Res() response: Response,
  ): Promise<void> {
    return this.pages.search(response, {
      name: 'partners',
      size,
      after,
      list: (piece) => this.partners.list(piece.after ?? '', piece.size),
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
  @ApiOperation({ summary: 'Create a partner, suspend it or set its quota. A field that is left out stays as it is' })
  @ApiJsonBody(partnerBody)
  @ApiJson(200, 'The partner.', partner)
  @ApiProblems('BODY_TOO_LARGE', 'UNSUPPORTED_MEDIA_TYPE')
  async setPartner(
    @Input(tracking.partner) { bpId }: TrackingInput<'partner'>,
    @Req() request: Request,
  ): Promise<object> {
    const wanted = await this.documents.read(request, partnerBody);
    return documentOf(partner, await this.partners.update(bpId, wanted, callerOf(request).subject));
  }

  @Get('audit')
  @RequireUserRole(OPERATOR)
  @ApiOperation({ summary: 'List who withdrew, erased, rescanned, suspended or set a quota' })
  @ApiJson(200, 'Newest first.', z.object({ entries: z.array(auditEntry), next }))
  audit(@Input(tracking.audit) { after, size }: TrackingInput<'audit'>, @Res() response: Response): Promise<void> {
    return this.pages.search(response, {
      name: 'entries',
      size,
      after,
      list: (piece) => this.auditList.list(piece.after, piece.size),
      cursorOf: ({ id }) => id,
      show: (row) => documentOf(auditEntry, row),
    });
  }
}
