import { Controller, Delete, Get, HttpCode, Inject, Put } from '@nestjs/common';
import { ApiOperation, ApiResponse, ApiTags } from '@nestjs/swagger';
import { RequireAccess, Username } from '@waypost/auth';
import { Input, RequestShape, type InputOf } from '@waypost/http';
import { ApiJson } from '@waypost/openapi';
import { SETTINGS } from '@waypost/service';
import { z } from 'zod';
import { refuseUnlistedEnvironment } from '../environments.js';
import { appVersionPath, environment, name } from '../names.js';
import type { Settings } from '../settings.js';
import { DeploymentsRepository } from './deployments.repository.js';

const LISTED = 10;

const deployment = new RequestShape({ path: { ...appVersionPath, environment } });
const deployedApp = new RequestShape({ path: { appName: name, environment } });
const deploymentList = z.array(
  z.object({ appName: z.string(), appVersion: z.string(), environment: z.string(), createdAt: z.iso.datetime() }),
);

@Controller('api/deployments')
@ApiTags('Deployments')
export class DeploymentsController {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly deployments: DeploymentsRepository,
  ) {}

  @Put(':appName/:appVersion/:environment')
  @HttpCode(201)
  @RequireAccess('upload')
  @ApiOperation({ summary: 'Record a deployment' })
  @ApiResponse({ status: 201, description: 'This version now counts as the deployed one.' })
  recordDeployment(@Input(deployment) input: InputOf<typeof deployment>, @Username() user: string): Promise<void> {
    refuseUnlistedEnvironment(this.settings, input.environment);
    return this.deployments.record(input, user);
  }

  @Get()
  @RequireAccess('read')
  @ApiOperation({ summary: 'List the last ten deployments' })
  @ApiJson(200, 'The newest first.', deploymentList)
  listDeployments(): Promise<object[]> {
    return this.deployments.latest(LISTED);
  }

  @Delete(':appName/:environment')
  @RequireAccess('write')
  @ApiOperation({ summary: 'Record that an app no longer runs in an environment' })
  @ApiResponse({ status: 200, description: 'It does not count as deployed.' })
  undeploy(@Input(deployedApp) input: InputOf<typeof deployedApp>, @Username() user: string): Promise<void> {
    return this.deployments.undeploy(input, user);
  }
}
