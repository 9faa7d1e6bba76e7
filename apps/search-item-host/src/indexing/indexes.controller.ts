import { Controller, Get, HttpCode, Post, Res } from '@nestjs/common';
import { ApiOperation, ApiTags } from '@nestjs/swagger';
import { callerOf, RequireUserRole } from '@waypost/auth';
import { Input } from '@waypost/http';
import { ApiJson } from '@waypost/openapi';
import { JsonTraffic } from '@waypost/service';
import type { Response } from 'express';
import { ApiProblems } from '../problems.js';
import { failurePage, indexList, requests, type IndexInput } from './index.requests.js';
import { IndexesService } from './indexes.service.js';

@Controller('api/indexes')
@ApiTags('Indexes')
export class IndexesController {
  constructor(
    private readonly traffic: JsonTraffic,
    private readonly indexes: IndexesService,
  ) {}

  @Get()
  @RequireUserRole('searchitem_#read', { or: 'searchitem:read' })
  @ApiOperation({ summary: 'List the indexes, and how far each is behind' })
  @ApiJson(200, 'By type and major version.', indexList)
  @ApiProblems('INDEXING_OFF')
  // eslint-disable-next-line @typescript-eslint/no-unused-vars -- Reading it refuses unknown parameters.
  async listIndexes(@Input(requests.list) _input: IndexInput<'list'>): Promise<object> {
    return { indexes: await this.indexes.statuses() };
  }

  @Post('rebuild')
  @HttpCode(202)
  @RequireUserRole('searchitem_#write')
  @ApiOperation({ summary: 'Fill a new index for each major version of a type, and then move its aliases' })
  @ApiJson(202, 'The indexes of the type, with the new ones.', indexList)
  @ApiProblems('INDEXING_OFF')
  async rebuildIndexes(@Input(requests.rebuild) input: IndexInput<'rebuild'>): Promise<object> {
    await this.indexes.rebuild(input);
    return { indexes: (await this.indexes.statuses()).filter(({ type }) => type === input.type) };
  }

  @Get(':name/failures')
  @RequireUserRole('searchitem_#read', { or: 'searchitem:read' })
  @ApiOperation({ summary: "List an index's failed documents, with their causes" })
  @ApiJson(200, 'A page of them, by id.', failurePage)
  @ApiProblems('INDEXING_OFF', 'NOT_FOUND')
  async listFailures(
    @Input(requests.failures) input: IndexInput<'failures'>,
    @Res() response: Response,
  ): Promise<void> {
    this.traffic.send(response, callerOf(response.req).key, await this.indexes.failures(input));
  }
}
