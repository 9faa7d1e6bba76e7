import { Controller, Delete, Get, Header, Post, Put, Req } from '@nestjs/common';
import { ApiOperation, ApiTags } from '@nestjs/swagger';
import { RequireAccess, Username } from '@waypost/auth';
import { CallerKey } from '@waypost/concurrency';
import { Input, onlyUtf8, parseOrRefuse, WithStatus } from '@waypost/http';
import { ApiJson, ApiJsonBody } from '@waypost/openapi';
import { JsonTraffic } from '@waypost/service';
import type { Request } from 'express';
import { DeploymentsRepository } from '../deployments/deployments.repository.js';
import { RESERVED_MINUTES } from '../deployments/reservations.js';
import { ApiProblems } from '../problems.js';
import { planBody, requests, type GateInput } from './gate.requests.js';
import { GateService } from './gate.service.js';
import {
  cancellation,
  noPlan,
  plan,
  uses,
  verdict,
  type NoPlan,
  type Plan,
  type Uses,
  type Verdict,
} from './verdict.js';

const RESERVATION = ':appName/:appVersion/:environment/reservation';

@Controller('api/deployments')
@ApiTags('Deployments')
export class GateController {
  constructor(
    private readonly traffic: JsonTraffic,
    private readonly gate: GateService,
    private readonly deployments: DeploymentsRepository,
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
  @ApiJson(
    201,
    `It counts until it or a later version is deployed there, for at most ${RESERVED_MINUTES} minutes.`,
    verdict,
  )
  @ApiJson(412, 'It cannot be deployed, and nothing is reserved.', verdict)
  async reserveDeployment(
    @Input(requests.reserve) input: GateInput<'reserve'>,
    @Username() username: string,
    @Req() request: Request,
  ): Promise<WithStatus<Verdict>> {
    const answer = await this.gate.reserve(input, { username, isGone: () => request.socket.destroyed });
    return new WithStatus(answer.compatible ? 201 : 412, answer);
  }

  @Delete(RESERVATION)
  @RequireAccess('upload')
  @ApiOperation({ summary: 'Give up a reservation' })
  @ApiJson(200, 'The version is not reserved any more. What it may have written counts as backlog.', cancellation)
  async releaseReservation(
    @Input(requests.cancel) input: GateInput<'cancel'>,
    @Username() user: string,
  ): Promise<object> {
    return { cancelled: await this.deployments.cancelReservation(input, input.started, user) };
  }

  @Get('uses/:messageType')
  @Header('cache-control', 'no-store')
  @RequireAccess('read')
  @ApiOperation({ summary: 'List what is deployed, reserved or in the backlog with a message type' })
  @ApiJson(200, 'All that a check would count.', uses)
  listUses(@Input(requests.uses) { messageType, env }: GateInput<'uses'>): Promise<Uses> {
    return this.gate.usesOf(messageType, env);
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
