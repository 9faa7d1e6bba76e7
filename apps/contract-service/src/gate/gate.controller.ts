import { Controller, Delete, Get, Header, Post, Put, Req } from '@nestjs/common';
import { ApiOperation, ApiResponse, ApiTags } from '@nestjs/swagger';
import { RequireAccess, Username } from '@waypost/auth';
import { CallerKey } from '@waypost/concurrency';
import { Input, onlyUtf8, parseOrRefuse, WithStatus } from '@waypost/http';
import { ApiJson, ApiJsonBody } from '@waypost/openapi';
import { JsonTraffic } from '@waypost/service';
import type { Request } from 'express';
import { ApiProblems } from '../problems.js';
import { planBody, requests, type GateInput } from './gate.requests.js';
import { GateService } from './gate.service.js';
import { RESERVED_MINUTES } from './situation.repository.js';
import { noPlan, plan, verdict, type NoPlan, type Plan, type Verdict } from './verdict.js';

const RESERVATION = ':appName/:appVersion/:environment/reservation';

@Controller('api/deployments')
@ApiTags('Deployments')
export class GateController {
  constructor(
    private readonly traffic: JsonTraffic,
    private readonly gate: GateService,
  ) {}

  @Get('compatibility/:appName/:appVersion/:environment')
  @Header('cache-control', 'no-store')
  @RequireAccess('read')
  @ApiOperation({ summary: 'Ask whether a version can be deployed' })
  @ApiJson(200, 'It can.', verdict)
  @ApiJson(412, 'It cannot, or its contracts are unknown.', verdict)
  async checkDeployment(@Input(requests.check) input: GateInput<'check'>): Promise<WithStatus<Verdict>> {
    const answer = await this.gate.check(input);
    return new WithStatus(answer.compatible ? 200 : 412, answer);
  }

  @Put(RESERVATION)
  @RequireAccess('upload')
  @ApiOperation({ summary: 'Check a version and, if it can be deployed, make other checks count it' })
  @ApiJson(201, `It counts until the app's next deployment there, for at most ${RESERVED_MINUTES} minutes.`, verdict)
  @ApiJson(412, 'It cannot be deployed, and nothing is reserved.', verdict)
  async reserveDeployment(
    @Input(requests.reserve) input: GateInput<'reserve'>,
    @Username() user: string,
  ): Promise<WithStatus<Verdict>> {
    const answer = await this.gate.reserve(input, user);
    return new WithStatus(answer.compatible ? 201 : 412, answer);
  }

  @Delete(RESERVATION)
  @RequireAccess('upload')
  @ApiOperation({ summary: 'Give up a reservation' })
  @ApiResponse({ status: 200, description: 'The version is not reserved.' })
  releaseReservation(@Input(requests.release) input: GateInput<'release'>): Promise<void> {
    return this.gate.release(input);
  }

  @Post('plans/:environment')
  @RequireAccess('read')
  @ApiOperation({ summary: 'Find an order in which to deploy several apps' })
  @ApiJsonBody(planBody)
  @ApiJson(200, 'Each step passes the check once those before it are deployed.', plan)
  @ApiJson(412, 'There is no such order.', noPlan)
  @ApiProblems('BODY_TOO_LARGE', 'UNSUPPORTED_MEDIA_TYPE')
  async planRelease(
    @Input(requests.plan) input: GateInput<'plan'>,
    @Username() user: string,
    @Req() request: Request,
  ): Promise<WithStatus<Plan | NoPlan>> {
    const answer = await this.traffic.withBody(
      request,
      CallerKey.client(user),
      ({ value }) => this.gate.plan(parseOrRefuse(planBody, value).apps, input),
      onlyUtf8,
    );
    return new WithStatus('order' in answer ? 200 : 412, answer);
  }
}
