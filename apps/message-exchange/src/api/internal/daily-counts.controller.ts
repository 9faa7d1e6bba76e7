import { Controller, Get, Header, Req } from '@nestjs/common';
import { ApiOperation, ApiTags } from '@nestjs/swagger';
import { callerOf, RequireUserRole } from '@waypost/auth';
import { Input } from '@waypost/http';
import { ApiJson } from '@waypost/openapi';
import type { Request } from 'express';
import { z } from 'zod';
import { DailyCounts } from '../../tracking/daily-counts.js';
import { internalStatus, moment } from '../tracking/status-document.js';
import { OPERATOR, tracking, type TrackingInput } from './tracking.requests.js';

const dailyCounts = z.object({
  countedAt: moment.describe("The oldest count's time. Those of a busy day may be a minute old."),
  overdue: z.int().describe('All overdue messages, also from earlier days.'),
  blocked: z.int().describe('All blocked uploads that were not erased, also from earlier days.'),
  unanswered: z.int().describe('All messages that lack a required receipt, also from earlier days.'),
  rejected: z.int().describe('The rejected messages of these days that were not erased.'),
  expired: z
    .object({ count: z.int(), storedFrom: z.iso.date() })
    .describe(
      'The expired messages that were stored in these days, or up to one retention before them, in whole days. Erased ones are left out.',
    ),
  days: z.array(z.iso.date()).describe('The days that were counted.'),
  counts: z.array(internalStatus.pick({ direction: true, status: true }).extend({ day: z.iso.date(), count: z.int() })),
});

@Controller('api/internal/v3')
@ApiTags('Operations')
export class DailyCountsController {
  constructor(private readonly counts: DailyCounts) {}

  @Get('daily-counts')
  @Header('content-type', 'application/json')
  @Header('cache-control', 'no-store')
  @RequireUserRole(OPERATOR)
  @ApiOperation({ summary: 'Count messages by the day in UTC on which they were stored, and their present status' })
  @ApiJson(200, 'Oldest first, without the counts that are zero.', dailyCounts)
  dailyCounts(
    @Input(tracking.dailyCounts) { days }: TrackingInput<'dailyCounts'>,
    @Req() request: Request,
  ): Promise<object> {
    return this.counts.of(days, callerOf(request).key);
  }
}
