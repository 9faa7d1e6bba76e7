import { Controller, Get, Header, Req, UseGuards } from '@nestjs/common';
import { ApiOperation, ApiTags } from '@nestjs/swagger';
import { callerOf, RequirePartnerRole } from '@waypost/auth';
import { Input, RequestShape, type InputOf } from '@waypost/http';
import { ApiJson } from '@waypost/openapi';
import { Public } from '@waypost/service';
import type { Request } from 'express';
import { z } from 'zod';
import { Notary } from '../../evidence/notary.js';
import type { Direction } from '../../messages/store/tables/directions.js';
import { forPartner } from '../../tracking/message-events.js';
import { Statuses } from '../../tracking/statuses.js';
import { ApiEvidence } from '../tracking/evidence-description.js';
import { partnerStatement, statusOf } from '../tracking/status-document.js';
import { ApiProblems } from '../transfer/descriptions.js';
import { bpIdHeader, messagePath } from '../transfer/fields.js';
import { SuspensionGuard } from './suspension.guard.js';

const one = new RequestShape({ path: messagePath, headers: bpIdHeader, strict: true });
const none = new RequestShape({ strict: true });

const keySet = z.object({
  keys: z.array(
    z.object({
      kty: z.string(),
      crv: z.string(),
      x: z.string(),
      y: z.string(),
      kid: z.string(),
      alg: z.string(),
      use: z.string(),
    }),
  ),
});

@Controller('api/partner/v4')
@ApiTags('Evidence')
export class PartnerEvidenceController {
  constructor(
    private readonly statuses: Statuses,
    private readonly notary: Notary,
  ) {}

  @Get('messages/:messageId/evidence')
  @RequirePartnerRole('b2bmessageout_#read')
  @UseGuards(SuspensionGuard)
  @ApiEvidence('Get a signed statement of what became of a message to you')
  receivedEvidence(@Input(one) input: InputOf<typeof one>, @Req() request: Request): Promise<string> {
    return this.evidence('outbound', input, request);
  }

  @Get('sent/:messageId/evidence')
  @RequirePartnerRole('b2bmessagein_#write')
  @UseGuards(SuspensionGuard)
  @ApiEvidence('Get a signed statement of what became of one of your uploads')
  sentEvidence(@Input(one) input: InputOf<typeof one>, @Req() request: Request): Promise<string> {
    return this.evidence('inbound', input, request);
  }

  @Get('keys')
  @Header('content-type', 'application/json')
  @Public()
  @ApiOperation({ summary: 'Get the public keys that verify evidence. It needs no token' })
  @ApiJson(200, 'A JWK set. The key that signs now comes first.', keySet)
  @ApiProblems('EVIDENCE_OFF')
  // eslint-disable-next-line @typescript-eslint/no-unused-vars -- It refuses unknown parameters.
  keys(@Input(none) _: unknown): object {
    return this.notary.keySet();
  }

  private evidence(
    direction: Direction,
    { messageId, 'bp-id': bpId }: InputOf<typeof one>,
    request: Request,
  ): Promise<string> {
    return this.notary.sign(async () => {
      const traced = await this.statuses.trace({ direction, bpId, messageId }, callerOf(request));
      return statusOf({ ...traced, events: forPartner(direction, traced.events) }, partnerStatement);
    });
  }
}
