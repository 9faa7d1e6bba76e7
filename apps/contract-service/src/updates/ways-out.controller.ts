import { Controller, Get, Header, Inject } from '@nestjs/common';
import { ApiOperation, ApiTags } from '@nestjs/swagger';
import { RequireAccess } from '@waypost/auth';
import { Input, RequestShape, WithStatus, type InputOf } from '@waypost/http';
import { ApiJson } from '@waypost/openapi';
import { SETTINGS } from '@waypost/service';
import { z } from 'zod';
import { refuseUnlistedEnvironment } from '../environments.js';
import { requests, type GateInput } from '../gate/gate.requests.js';
import { environment, name } from '../names.js';
import { ApiProblems } from '../problems.js';
import type { Settings } from '../settings.js';
import { migration, noMigration, type Migration, type NoMigration } from './migration.js';
import { alternative, WaysOutService } from './ways-out.service.js';

const migrationRequest = new RequestShape({
  path: { messageType: name.describe('In any spelling that has the same letters and digits.') },
  query: { to: name.describe('A published version of the type.'), env: environment.default('PROD') },
  keepEmpty: ['env'],
  strict: true,
});

@Controller('api')
@RequireAccess('read')
@ApiTags('Deployments')
export class WaysOutController {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly waysOut: WaysOutService,
  ) {}

  @Get('deployments/compatibility/:appName/:appVersion/:environment/alternatives')
  @Header('cache-control', 'no-store')
  @ApiOperation({ summary: 'List the versions of a message type with which a refused contract would pass' })
  @ApiJson(200, 'One for each contract that the check refuses.', z.object({ alternatives: z.array(alternative) }))
  @ApiProblems('REGISTRY_UNAVAILABLE')
  async listAlternatives(@Input(requests.alternatives) input: GateInput<'alternatives'>): Promise<object> {
    return { alternatives: await this.waysOut.alternativesOf(input) };
  }

  @Get('migrations/:messageType')
  @Header('cache-control', 'no-store')
  @ApiOperation({ summary: 'Find the steps that bring every deployed user of a message type to a version' })
  @ApiJson(200, 'Each step fits what runs once those before it are deployed.', migration)
  @ApiJson(412, 'There are no such steps, or nothing can be proved.', noMigration)
  @ApiProblems('REGISTRY_UNAVAILABLE')
  async planMigration(
    @Input(migrationRequest) { messageType, to, env }: InputOf<typeof migrationRequest>,
  ): Promise<WithStatus<Migration | NoMigration>> {
    refuseUnlistedEnvironment(this.settings, env);
    const answer = await this.waysOut.migrationOf({ messageType, to, environment: env });
    return new WithStatus('steps' in answer ? 200 : 412, answer);
  }
}
