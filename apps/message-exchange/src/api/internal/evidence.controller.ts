import { Controller, Get, Req } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { callerOf, RequireUserRole } from '@waypost/auth';
import { Input } from '@waypost/http';
import type { Request } from 'express';
import { Notary } from '../../evidence/notary.js';
import type { MessageKey } from '../../messages/store/tables/directions.js';
import { Statuses } from '../../tracking/statuses.js';
import { ApiEvidence } from '../tracking/evidence-description.js';
import { statusOf } from '../tracking/status-document.js';
import { STATUS_READERS, tracking, type TrackingInput } from './tracking.requests.js';

@Controller('api/internal/v3')
@ApiTags('Evidence')
export class EvidenceController {
  constructor(
    private readonly statuses: Statuses,
    private readonly notary: Notary,
  ) {}

  @Get('outbound/:bpId/:messageId/evidence')
  @RequireUserRole(STATUS_READERS.outbound)
  @ApiEvidence('Get a signed statement of what became of an outbound message')
  outboundEvidence(
    @Input(tracking.outbound) input: TrackingInput<'outbound'>,
    @Req() request: Request,
  ): Promise<string> {
    return this.evidence({ ...input, direction: 'outbound' }, request);
  }

  @Get('inbound/:messageId/evidence')
  @RequireUserRole(STATUS_READERS.inbound)
  @ApiEvidence('Get a signed statement of what became of an inbound message')
  inboundEvidence(@Input(tracking.inbound) input: TrackingInput<'inbound'>, @Req() request: Request): Promise<string> {
    return this.evidence({ ...input, direction: 'inbound' }, request);
  }

  private evidence(key: MessageKey, request: Request): Promise<string> {
    return this.notary.sign(async () => statusOf(await this.statuses.trace(key, callerOf(request))));
  }
}
