import { Controller, Header, HttpCode, Post, Req } from '@nestjs/common';
import { ApiOperation, ApiTags } from '@nestjs/swagger';
import { callerOf, RequireUserRole } from '@waypost/auth';
import { Input } from '@waypost/http';
import { ApiJson, ApiJsonBody } from '@waypost/openapi';
import type { Request } from 'express';
import type { MessageKey } from '../../messages/store/tables/directions.js';
import { Redeliveries } from '../../outbound/redeliveries.js';
import type { Code } from '../../problems.js';
import { Extensions } from '../../tracking/extensions.js';
import { Statuses } from '../../tracking/statuses.js';
import { Documents } from '../tracking/documents.js';
import { internalStatus, statusOf } from '../tracking/status-document.js';
import { ApiProblems } from '../transfer/descriptions.js';
import { GivesStatus } from './gives-status.js';
import { logPartner } from './log-partner.js';
import { extension, redelivery } from './operator.bodies.js';
import { tracking, type TrackingInput } from './tracking.requests.js';

const BODY_PROBLEMS: Code[] = ['BODY_TOO_LARGE', 'UNSUPPORTED_MEDIA_TYPE'];

@Controller('api/internal/v3')
@ApiTags('Tracking')
export class KeepingController {
  constructor(
    private readonly extensions: Extensions,
    private readonly redeliveries: Redeliveries,
    private readonly statuses: Statuses,
    private readonly documents: Documents,
  ) {}

  @Post('outbound/:bpId/:messageId/extension')
  @HttpCode(200)
  @RequireUserRole('b2boperations_#write')
  @ApiJsonBody(extension)
  @GivesStatus('Let an outbound message expire later', 'PAYLOAD_GONE', ...BODY_PROBLEMS)
  extendOutbound(@Input(tracking.outbound) input: TrackingInput<'outbound'>, @Req() request: Request): Promise<object> {
    return this.extend({ ...input, direction: 'outbound' }, request);
  }

  @Post('inbound/:messageId/extension')
  @HttpCode(200)
  @RequireUserRole('b2boperations_#write')
  @ApiJsonBody(extension)
  @GivesStatus('Let an inbound message expire later', 'PAYLOAD_GONE', ...BODY_PROBLEMS)
  extendInbound(@Input(tracking.inbound) input: TrackingInput<'inbound'>, @Req() request: Request): Promise<object> {
    return this.extend({ ...input, direction: 'inbound' }, request);
  }

  @Post('outbound/:bpId/:messageId/redelivery')
  @Header('content-type', 'application/json')
  @RequireUserRole(['b2bmessageout_#write', 'b2boperations_#write'])
  @ApiOperation({ summary: 'Publish a copy of a message under a new id' })
  @ApiJsonBody(redelivery)
  @ApiJson(201, "The copy is durably stored, now or by an earlier request. This is the copy's status.", internalStatus)
  @ApiProblems(
    'MESSAGE_NOT_FOUND',
    'PAYLOAD_GONE',
    'MESSAGE_CONFLICT',
    'MESSAGE_EXPIRED',
    'MESSAGE_WITHDRAWN',
    'PARTNER_CLOSED',
    'TOO_MANY_UPLOADS',
    'STORAGE_UNAVAILABLE',
    'STORAGE_FULL',
    'PAYLOAD_MISSING',
    'PAYLOAD_DAMAGED',
    ...BODY_PROBLEMS,
  )
  async redeliver(
    @Input(tracking.outbound) input: TrackingInput<'outbound'>,
    @Req() request: Request,
  ): Promise<object> {
    const { messageId } = await this.documents.read(request, redelivery);
    await this.redeliveries.redeliver(input, messageId, callerOf(request));
    return statusOf(await this.statuses.trace({ ...input, messageId, direction: 'outbound' }, callerOf(request)));
  }

  private async extend(key: MessageKey, request: Request): Promise<object> {
    const { until } = await this.documents.read(request, extension);
    await this.extensions.extend(key, until, callerOf(request));
    return statusOf(logPartner(request, await this.statuses.trace(key, callerOf(request))));
  }
}
