import type { ServerResponse } from 'node:http';
import { Controller, Get, Res } from '@nestjs/common';
import { ApiOperation, ApiTags } from '@nestjs/swagger';
import { RequireAccess } from '@waypost/auth';
import { Input, sendText } from '@waypost/http';
import { ApiJson } from '@waypost/openapi';
import { requestIdOf } from '@waypost/service';
import { z } from 'zod';
import { ApiContractProblems } from '../api-problems.js';
import { explain, explanation } from './explanation.js';
import { summarise } from './summary.js';
import { queryOf, updateRequest, type UpdateInput } from './update.requests.js';
import { UpdatesService, type Evaluation } from './updates.service.js';

const releaseList = z.object({ releases: z.array(z.object({ version: z.string() })) });

@Controller(['api/depupdate/message-types', 'api/renovate/message-types'])
@RequireAccess('read')
@ApiTags('Dependency updates')
@ApiContractProblems()
export class UpdatesController {
  constructor(private readonly updates: UpdatesService) {}

  @Get(':packageName')
  @ApiOperation({ summary: 'List the newer versions that are provably safe' })
  @ApiJson(200, 'Oldest first. It is empty when nothing can be proved.', releaseList)
  async listReleases(@Input(updateRequest) input: UpdateInput, @Res() response: ServerResponse): Promise<void> {
    const { candidates } = await this.evaluate(input, response);
    const releases = candidates.filter(({ safe }) => safe).map(({ version }) => ({ version }));
    sendText(response, 'application/json', JSON.stringify({ releases }));
  }

  @Get(':packageName/explanation')
  @ApiOperation({ summary: 'Tell what blocks each newer version, and who has to move first' })
  @ApiJson(200, 'The evaluation behind the list of releases.', explanation)
  async explainReleases(@Input(updateRequest) input: UpdateInput, @Res() response: ServerResponse): Promise<void> {
    sendText(response, 'application/json', JSON.stringify(explain(await this.evaluate(input, response))));
  }

  private async evaluate(input: UpdateInput, response: ServerResponse): Promise<Evaluation> {
    const evaluation = await this.updates.evaluate(queryOf(input));
    summarise(input, evaluation, requestIdOf(response));
    return evaluation;
  }
}
