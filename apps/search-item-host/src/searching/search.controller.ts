import { Controller, Get, Res } from '@nestjs/common';
import { ApiOperation, ApiTags } from '@nestjs/swagger';
import { callerOf, RequireToken } from '@waypost/auth';
import { Input } from '@waypost/http';
import { ApiJson } from '@waypost/openapi';
import { JsonTraffic } from '@waypost/service';
import type { Response } from 'express';
import { ApiProblems } from '../problems.js';
import { searcherOf } from './scope.js';
import { searchPage, searchRequest, type SearchInput } from './search.requests.js';
import { SearchService } from './search.service.js';

@Controller('api/search')
@ApiTags('Search')
export class SearchController {
  constructor(
    private readonly traffic: JsonTraffic,
    private readonly searches: SearchService,
  ) {}

  @Get(':type')
  @RequireToken()
  @ApiOperation({
    summary: 'Search among the objects that the caller may see',
    description: 'It needs the role `<system>_@search_#read`, as a user role or for a partner.',
  })
  @ApiJson(200, 'A page of search items, the last modified first.', searchPage)
  @ApiProblems('QUERY_TOO_COSTLY', 'INDEXING_OFF', 'NOT_SEARCHABLE', 'SEARCH_UNAVAILABLE')
  async searchObjects(@Input(searchRequest) input: SearchInput, @Res() response: Response): Promise<void> {
    const caller = callerOf(response.req);
    this.traffic.send(response, searcherOf(caller), await this.searches.search(caller, input));
  }
}
