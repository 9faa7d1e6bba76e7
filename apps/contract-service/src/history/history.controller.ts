import { Controller, Get } from '@nestjs/common';
import { ApiOperation, ApiTags } from '@nestjs/swagger';
import { RequireAccess } from '@waypost/auth';
import { Input, type InputOf } from '@waypost/http';
import { ApiJson } from '@waypost/openapi';
import { HistoryRepository } from './history.repository.js';
import { historyPage, historyRequest, type HistoryPage } from './history.requests.js';

@Controller('api/history')
@ApiTags('History')
export class HistoryController {
  constructor(private readonly history: HistoryRepository) {}

  @Get()
  @RequireAccess('read')
  @ApiOperation({ summary: 'List who uploaded, reserved, waived and deployed what' })
  @ApiJson(200, 'The newest first.', historyPage)
  listHistory(@Input(historyRequest) input: InputOf<typeof historyRequest>): Promise<HistoryPage> {
    return this.history.page(input);
  }
}
