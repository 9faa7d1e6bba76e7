import { Controller, Get, Header, Inject, Req } from '@nestjs/common';
import { ApiOperation, ApiTags } from '@nestjs/swagger';
import { RequireAccess } from '@waypost/auth';
import { Input } from '@waypost/http';
import { ApiJson } from '@waypost/openapi';
import { requestIdOf, SETTINGS } from '@waypost/service';
import type { Request } from 'express';
import { z } from 'zod';
import { refuseUnlistedEnvironment } from '../environments.js';
import { ApiProblems } from '../problems.js';
import type { Settings } from '../settings.js';
import { explain, explanation } from './explanation.js';
import { summarise } from './summary.js';
import { queryOf, updateRequest, type UpdateInput } from './update.requests.js';
import { UpdatesService, type Evaluation } from './updates.service.js';

const releaseList = z.object({ releases: z.array(z.object({ version: z.string() })) });

@Controller(['api/depupdate/message-types', 'api/renovate/message-types'])
@RequireAccess('read')
@ApiTags('Dependency updates')
export class UpdatesController {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly updates: UpdatesService,
  ) {}

  @Get(':packageName')
  @Header('content-type', 'application/json')
  @ApiProblems('REGISTRY_UNAVAILABLE')
  @ApiOperation({ summary: 'List the newer versions that are provably safe' })
  @ApiJson(200, 'Oldest first. It is empty when nothing can be proved.', releaseList)
  async listReleases(@Input(updateRequest) input: UpdateInput, @Req() request: Request): Promise<object> {
    const { candidates } = await this.evaluate(input, request);
    return { releases: candidates.filter(({ safe }) => safe).map(({ version }) => ({ version })) };
  }

  @Get(':packageName/explanation')
  @Header('content-type', 'application/json')
  @ApiProblems('REGISTRY_UNAVAILABLE')
  @ApiOperation({ summary: 'Tell what blocks each newer version, and who has to move first' })
  @ApiJson(200, 'The evaluation behind the list of releases.', explanation)
  async explainReleases(@Input(updateRequest) input: UpdateInput, @Req() request: Request): Promise<object> {
    return explain(await this.evaluate(input, request, { explained: true }));
  }

  private async evaluate(input: UpdateInput, request: Request, { explained = false } = {}): Promise<Evaluation> {
    refuseUnlistedEnvironment(this.settings, input.environment);
    const evaluation = await this.updates.evaluate({ ...queryOf(input), explained });
    summarise(input, evaluation, requestIdOf(request.res));
    return evaluation;
  }
}
