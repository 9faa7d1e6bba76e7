import type { ServerResponse } from 'node:http';
import { Controller, Delete, Get, HttpCode, Inject, Put, Res } from '@nestjs/common';
import { ApiOperation, ApiResponse, ApiTags } from '@nestjs/swagger';
import { RequireUserRole } from '@waypost/auth';
import { Input, readJsonText } from '@waypost/http';
import { ApiJson, ApiJsonBody, ApiProblems } from '@waypost/openapi';
import { SETTINGS } from '@waypost/service';
import type { Settings } from '../settings.js';
import { idPage, readVersion, requests, versionBody, type ObjectInput } from './object.requests.js';
import { ObjectsService } from './objects.service.js';

@Controller('api/objects')
@ApiTags('Objects')
@ApiProblems({
  400: 'The type is unknown, or a parameter or field is missing or malformed.',
  401: 'The bearer token is missing or not valid.',
  403: 'The token lacks the role.',
  503: 'The database is down.',
})
export class ObjectsController {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly objects: ObjectsService,
  ) {}

  @Put(':type/:id')
  @HttpCode(201)
  @RequireUserRole('searchitem', 'write')
  @ApiOperation({ summary: 'Store a version of a business object' })
  @ApiJsonBody(versionBody)
  @ApiResponse({ status: 201, description: 'The version is stored, now or by an earlier request.' })
  @ApiProblems({ 409: 'The version exists with other content.', 413: 'The body is too large.' })
  async writeObject(
    @Input(requests.write) input: ObjectInput<'write'>,
    @Res({ passthrough: true }) response: ServerResponse,
  ): Promise<void> {
    await this.objects.write(input, readVersion(await readJsonText(response, this.settings.limits)));
  }

  @Delete(':type/:id')
  @HttpCode(204)
  @RequireUserRole('searchitem', 'write')
  @ApiOperation({ summary: 'Delete or purge a business object' })
  @ApiResponse({ status: 204, description: 'The object has no current version any more.' })
  deleteObject(@Input(requests.remove) input: ObjectInput<'remove'>): Promise<void> {
    return this.objects.remove(input);
  }

  @Get(':type')
  @RequireUserRole('searchitem', 'read', { or: 'searchitem:read' })
  @ApiOperation({ summary: 'List the ids of a type, to drive a re-index' })
  @ApiJson(200, 'A page of ids, in the order of their bytes.', idPage)
  listObjects(@Input(requests.list) input: ObjectInput<'list'>): Promise<object> {
    return this.objects.list(input);
  }
}
