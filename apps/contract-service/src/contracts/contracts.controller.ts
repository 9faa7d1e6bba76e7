import { Controller, Delete, Get, HttpCode, Inject, Put, Req, Res } from '@nestjs/common';
import { ApiOperation, ApiResponse, ApiTags } from '@nestjs/swagger';
import { RequireAccess, Username } from '@waypost/auth';
import { CallerKey } from '@waypost/concurrency';
import { Input, parseOrRefuse, sendJsonArray } from '@waypost/http';
import { ApiJson, ApiJsonBody } from '@waypost/openapi';
import { JsonTraffic, SETTINGS } from '@waypost/service';
import type { Request, Response } from 'express';
import { refuseUnlistedEnvironment } from '../environments.js';
import { ApiProblems, REGISTRY_FAULTS, type Code } from '../problems.js';
import type { Settings } from '../settings.js';
import { ContractListRepository } from './contract-list.repository.js';
import { contractList, requests, uploadBody, type ContractInput } from './contract.requests.js';
import { ContractsService } from './contracts.service.js';

@Controller('api/contracts')
@ApiTags('Contracts')
export class ContractsController {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly contracts: ContractsService,
    private readonly list: ContractListRepository,
    private readonly traffic: JsonTraffic,
  ) {}

  @Put(':appName/:appVersion')
  @HttpCode(201)
  @RequireAccess('upload')
  @ApiOperation({ summary: "Upload the contracts of an app's version" })
  @ApiJsonBody(uploadBody)
  @ApiResponse({ status: 201, description: 'All of them are stored.' })
  @ApiProblems(...(Object.keys(REGISTRY_FAULTS) as Code[]), 'BODY_TOO_LARGE', 'REGISTRY_UNAVAILABLE')
  async uploadContracts(
    @Input(requests.upload) input: ContractInput<'upload'>,
    @Username() user: string,
    @Req() request: Request,
  ): Promise<void> {
    await this.traffic.withBody(request, CallerKey.client(user), ({ value }) =>
      this.contracts.upload(input, parseOrRefuse(uploadBody, value).contracts, user),
    );
  }

  @Get()
  @RequireAccess('read')
  @ApiOperation({ summary: 'List all contracts, or those deployed in an environment' })
  @ApiJson(200, 'The contracts.', contractList)
  listContracts(
    @Input(requests.list) input: ContractInput<'list'>,
    @Username() user: string,
    @Res() response: Response,
  ): Promise<void> {
    refuseUnlistedEnvironment(this.settings, input.env);
    return sendJsonArray(response, this.list.asJson(input, user), this.settings.limits.bodyIdleTimeout);
  }

  @Delete(':appName/:appVersion')
  @RequireAccess('write')
  @ApiOperation({ summary: 'Delete one contract' })
  @ApiResponse({ status: 200, description: 'There is no such contract any more.' })
  deleteContract(@Input(requests.remove) input: ContractInput<'remove'>, @Username() user: string): Promise<void> {
    return this.contracts.remove(input, user);
  }
}
