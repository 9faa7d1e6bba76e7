import type { ServerResponse } from 'node:http';
import { applyDecorators, Controller, Delete, Get, HttpCode, Post, Put, Req, Res } from '@nestjs/common';
import { ApiOperation, ApiTags } from '@nestjs/swagger';
import { callerOf, RequireUserRole, requireUserRole } from '@waypost/auth';
import { documentOf, Input } from '@waypost/http';
import { ApiJson } from '@waypost/openapi';
import type { Request } from 'express';
import { z } from 'zod';
import type { MessageKey } from '../../messages/store/tables/directions.js';
import { Deliveries } from '../../tracking/deliveries.js';
import { Removals } from '../../tracking/removals.js';
import { StatusChanges } from '../../tracking/status-changes.js';
import { Statuses } from '../../tracking/statuses.js';
import { Pages } from '../listing/pages.js';
import { Polls } from '../listing/polls.js';
import { Documents } from '../tracking/documents.js';
import { ApiReceipt, receipt } from '../tracking/receipts.js';
import { internalStatus, listedStatus, moment, statusOf } from '../tracking/status-document.js';
import { statusPage, StatusPages } from '../tracking/status-pages.js';
import { ApiProblems } from '../transfer/descriptions.js';
import { GivesStatus } from './gives-status.js';
import { logPartner } from './log-partner.js';
import { STATUS_READERS, tracking, type TrackingInput } from './tracking.requests.js';

const change = z.object({
  position: z.string().describe('An opaque cursor.'),
  ...internalStatus.pick({ direction: true, bpId: true, messageId: true, status: true }).shape,
  messageType: z.string().optional(),
  at: moment,
  reason: z.string().optional(),
});

const GivesStatuses = (summary: string): MethodDecorator =>
  applyDecorators(ApiOperation({ summary }), ApiJson(200, 'Newest first.', statusPage(listedStatus)));

@Controller('api/internal/v3')
@ApiTags('Tracking')
export class TrackingController {
  constructor(
    private readonly statuses: Statuses,
    private readonly deliveries: Deliveries,
    private readonly removals: Removals,
    private readonly changes: StatusChanges,
    private readonly documents: Documents,
    private readonly pages: Pages,
    private readonly statusPages: StatusPages,
    private readonly polls: Polls,
  ) {}

  @Put('messages/:messageId/receipt')
  @RequireUserRole('b2bmessagein_#read')
  @ApiOperation({ summary: 'Acknowledge or reject an inbound message' })
  @ApiReceipt('SCAN_PENDING', 'SCAN_FAILED', 'THREATS_FOUND')
  async answer(@Input(tracking.inbound) input: TrackingInput<'inbound'>, @Req() request: Request): Promise<void> {
    const body = await this.documents.read(request, receipt);
    await this.deliveries.answerInbound(input.messageId, body, callerOf(request), (message) =>
      logPartner(request, message),
    );
  }

  @Get('outbound')
  @RequireUserRole(STATUS_READERS.outbound)
  @GivesStatuses('Search outbound messages')
  searchOutbound(
    @Input(tracking.searchOutbound) input: TrackingInput<'searchOutbound'>,
    @Res() response: ServerResponse,
  ): Promise<void> {
    return this.statusPages.send(response, 'outbound', input, listedStatus);
  }

  @Get('inbound')
  @RequireUserRole(STATUS_READERS.inbound)
  @GivesStatuses('Search inbound messages')
  searchInbound(
    @Input(tracking.searchInbound) input: TrackingInput<'searchInbound'>,
    @Res() response: ServerResponse,
  ): Promise<void> {
    return this.statusPages.send(response, 'inbound', input, listedStatus);
  }

  @Get('outbound/:bpId/:messageId')
  @RequireUserRole(STATUS_READERS.outbound)
  @GivesStatus('Get the status of an outbound message')
  outboundStatus(@Input(tracking.outbound) input: TrackingInput<'outbound'>, @Req() request: Request): Promise<object> {
    return this.status({ ...input, direction: 'outbound' }, request);
  }

  @Get('inbound/:messageId')
  @RequireUserRole(STATUS_READERS.inbound)
  @GivesStatus('Get the status of an inbound message')
  inboundStatus(@Input(tracking.inbound) input: TrackingInput<'inbound'>, @Req() request: Request): Promise<object> {
    return this.status({ ...input, direction: 'inbound' }, request);
  }

  @Post('outbound/:bpId/:messageId/withdrawal')
  @HttpCode(200)
  @RequireUserRole(['b2bmessageout_#write', 'b2boperations_#write'])
  @GivesStatus('Take a message back before its first byte is sent', 'ALREADY_DELIVERED', 'MESSAGE_EXPIRED')
  async withdraw(@Input(tracking.outbound) input: TrackingInput<'outbound'>, @Req() request: Request): Promise<object> {
    return statusOf(await this.removals.withdraw(input, callerOf(request)), listedStatus);
  }

  @Delete('outbound/:bpId/:messageId')
  @RequireUserRole('b2boperations_#write')
  @GivesStatus("Erase an outbound message's payload and metadata", 'STORAGE_UNAVAILABLE')
  async eraseOutbound(
    @Input(tracking.outbound) input: TrackingInput<'outbound'>,
    @Req() request: Request,
  ): Promise<object> {
    await this.removals.erase({ ...input, direction: 'outbound' }, callerOf(request));
    return this.status({ ...input, direction: 'outbound' }, request);
  }

  @Delete('inbound/:messageId')
  @RequireUserRole('b2boperations_#write')
  @GivesStatus("Erase an inbound message's payload", 'STORAGE_UNAVAILABLE')
  async eraseInbound(
    @Input(tracking.inbound) input: TrackingInput<'inbound'>,
    @Req() request: Request,
  ): Promise<object> {
    await this.removals.erase({ ...input, direction: 'inbound' }, callerOf(request));
    return this.status({ ...input, direction: 'inbound' }, request);
  }

  @Get('status-changes')
  @RequireUserRole([...new Set(Object.values(STATUS_READERS).flat())])
  @ApiOperation({ summary: 'Read the feed of status changes' })
  @ApiJson(200, 'The changes after the cursor, oldest first.', z.object({ changes: z.array(change) }))
  @ApiProblems('UNKNOWN_POSITION', 'TOO_MANY_WAITING_POLLS')
  async statusChanges(
    @Input(tracking.changes) input: TrackingInput<'changes'>,
    @Res() response: ServerResponse,
  ): Promise<void> {
    const caller = callerOf(response.req);
    requireUserRole(caller, STATUS_READERS[input.direction]);
    const wait = this.polls.wait(input.prefer, caller.key, response);
    await this.pages.feed(response, {
      name: 'changes',
      size: input.size,
      after: input.after,
      list: (piece, isFirst) => this.changes.read({ ...input, ...piece }, caller, isFirst ? wait : undefined),
      cursorOf: ({ position }) => position,
      show: (row) => documentOf(change, row),
    });
  }

  private async status(key: MessageKey, request: Request): Promise<object> {
    return statusOf(logPartner(request, await this.statuses.trace(key, callerOf(request))));
  }
}
