import { Controller, Delete, Get, HttpCode, Inject, Post, Put, Req } from '@nestjs/common';
import { ApiOperation, ApiResponse, ApiTags } from '@nestjs/swagger';
import { callerOf, RequireUserRole } from '@waypost/auth';
import { Input, onlyUtf8 } from '@waypost/http';
import { ApiJson, ApiJsonBody } from '@waypost/openapi';
import { JsonTraffic, SETTINGS } from '@waypost/service';
import type { Request } from 'express';
import { ApiProblems } from '../problems.js';
import type { Settings } from '../settings.js';
import { bulkBody, readBulk, readVersion, versionBody } from './object-bodies.js';
import { bulkResults, idPage, requests, type ObjectInput } from './object.requests.js';
import { ObjectsService } from './objects.service.js';

@Controller('api/objects')
@ApiTags('Objects')
export class ObjectsController {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly traffic: JsonTraffic,
    private readonly objects: ObjectsService,
  ) {}

  @Put(':type/:id')
  @HttpCode(201)
  @RequireUserRole('searchitem_#write')
  @ApiOperation({ summary: 'Store a version of a business object' })
  @ApiJsonBody(versionBody)
  @ApiResponse({ status: 201, description: 'The version is stored, now or by an earlier request.' })
  @ApiProblems('READ_ONLY_TYPE', 'VERSION_CONFLICT', 'OWNER_CONFLICT', 'OBJECT_PURGED', 'BODY_TOO_LARGE')
  async writeObject(@Input(requests.write) input: ObjectInput<'write'>, @Req() request: Request): Promise<void> {
    await this.traffic.withBody(request, callerOf(request).key, (body) => this.objects.write(input, readVersion(body)));
  }

  @Post(':type')
  @HttpCode(200)
  @RequireUserRole('searchitem_#write')
  @ApiOperation({ summary: 'Store a version of each of many business objects' })
  @ApiJsonBody(bulkBody)
  @ApiJson(200, 'A result for each object, in their order.', bulkResults)
  @ApiProblems('READ_ONLY_TYPE', 'BODY_TOO_LARGE')
  writeObjects(@Input(requests.writeMany) input: ObjectInput<'writeMany'>, @Req() request: Request): Promise<object> {
    return this.traffic.withBody(
      request,
      callerOf(request).key,
      (body) => this.objects.writeMany(input, readBulk(body, this.settings.limits.maxValueBytes)),
      onlyUtf8,
    );
  }

  @Delete(':type/:id')
  @HttpCode(204)
  @RequireUserRole('searchitem_#write')
  @ApiOperation({ summary: 'Delete or purge a business object' })
  @ApiResponse({ status: 204, description: 'The object has no current version any more.' })
  deleteObject(@Input(requests.remove) input: ObjectInput<'remove'>): Promise<void> {
    return this.objects.remove(input);
  }

  @Get(':type')
  @RequireUserRole('searchitem_#read', { or: 'searchitem:read' })
  @ApiOperation({ summary: 'List the ids of a type, to drive a re-index' })
  @ApiJson(200, 'A page of ids, in the order of their bytes.', idPage)
  listObjects(@Input(requests.list) input: ObjectInput<'list'>): Promise<object> {
    return this.objects.list(input);
  }
}
