import { Controller, HttpCode, Put, Req } from '@nestjs/common';
import { ApiOperation, ApiTags } from '@nestjs/swagger';
import { RequireAccess, Username } from '@waypost/auth';
import { CallerKey } from '@waypost/concurrency';
import { Input, onlyUtf8, parseOrRefuse } from '@waypost/http';
import { ApiJson, ApiJsonBody } from '@waypost/openapi';
import { JsonTraffic } from '@waypost/service';
import type { Request } from 'express';
import { ApiProblems } from '../problems.js';
import { requests, waiverBody, type GateInput } from './gate.requests.js';
import { GateService } from './gate.service.js';
import { verdict, type Verdict } from './verdict.js';
import { WAIVED_HOURS } from './waivers.repository.js';

@Controller('api/waivers')
@ApiTags('Deployments')
export class WaiversController {
  constructor(
    private readonly traffic: JsonTraffic,
    private readonly gate: GateService,
  ) {}

  @Put(':appName/:appVersion/:environment')
  @HttpCode(201)
  @RequireAccess('write')
  @ApiOperation({ summary: 'Let a version pass in spite of what the check finds now' })
  @ApiJsonBody(waiverBody)
  @ApiJson(201, `The check's answer. What it has under \`waived\` does not block for ${WAIVED_HOURS} hours.`, verdict)
  @ApiProblems('BODY_TOO_LARGE', 'UNSUPPORTED_MEDIA_TYPE')
  waiveFindings(
    @Input(requests.waive) input: GateInput<'waive'>,
    @Username() user: string,
    @Req() request: Request,
  ): Promise<Verdict> {
    return this.traffic.withBody(
      request,
      CallerKey.client(user),
      ({ value }) => this.gate.waive(input, parseOrRefuse(waiverBody, value).reason, user),
      onlyUtf8,
    );
  }
}
