import { Controller, Get, Inject } from '@nestjs/common';
import { ApiOperation, ApiTags } from '@nestjs/swagger';
import { RequireAccess } from '@waypost/auth';
import { Input, RequestShape, type InputOf } from '@waypost/http';
import { ApiJson } from '@waypost/openapi';
import { SETTINGS } from '@waypost/service';
import { z } from 'zod';
import { refuseUnlistedEnvironment } from '../environments.js';
import { environment } from '../names.js';
import { ApiProblems } from '../problems.js';
import type { Settings } from '../settings.js';
import { versionStatus, VersionStatusService } from './version-status.service.js';

const statusRequest = new RequestShape({
  query: { env: environment.default('PROD') },
  keepEmpty: ['env'],
  strict: true,
});

@Controller('api/contracts/version-status')
@ApiTags('Contracts')
export class VersionStatusController {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly statuses: VersionStatusService,
  ) {}

  @Get()
  @RequireAccess('read')
  @ApiOperation({ summary: 'Tell which deployed contracts lag behind the latest version of their type' })
  @ApiJson(200, 'One for each deployed contract.', z.array(versionStatus))
  @ApiProblems('REGISTRY_UNAVAILABLE')
  listVersionStatus(@Input(statusRequest) { env }: InputOf<typeof statusRequest>): Promise<object[]> {
    refuseUnlistedEnvironment(this.settings, env);
    return this.statuses.of(env);
  }
}
