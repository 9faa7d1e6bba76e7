import { Controller, Get, Inject, Res } from '@nestjs/common';
import { ApiOperation, ApiTags } from '@nestjs/swagger';
import { callerOf, RequireUserRole } from '@waypost/auth';
import { grantWait, Input } from '@waypost/http';
import { ApiJson } from '@waypost/openapi';
import { JsonTraffic, SETTINGS } from '@waypost/service';
import type { Response } from 'express';
import { ApiProblems } from '../problems.js';
import type { Settings } from '../settings.js';
import { changePage, changesRequest, type ChangesInput } from './change.requests.js';
import { ChangesService } from './changes.service.js';

@Controller('api/changes')
@ApiTags('Changes')
export class ChangesController {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly traffic: JsonTraffic,
    private readonly changes: ChangesService,
  ) {}

  @Get()
  @RequireUserRole('searchitem_#read', { or: 'searchitem:read' })
  @ApiOperation({ summary: 'Follow the changes of business objects' })
  @ApiJson(200, "Each object's last change, oldest first.", changePage)
  @ApiProblems('UNKNOWN_POSITION', 'POSITION_EXPIRED', 'TOO_MANY_WAITING_POLLS')
  async listChanges(@Input(changesRequest) input: ChangesInput, @Res() response: Response): Promise<void> {
    const { key } = callerOf(response.req);
    const wait = grantWait(input.prefer, this.settings.searchitem.changes.maxWait, key, response);
    this.traffic.send(response, key, await this.changes.list(input, key, wait));
  }
}
