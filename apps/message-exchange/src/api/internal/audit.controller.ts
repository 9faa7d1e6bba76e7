import { Controller, Get, Header, HttpCode, Post, Req, Res } from '@nestjs/common';
import { ApiOperation, ApiTags } from '@nestjs/swagger';
import { callerOf, RequireUserRole } from '@waypost/auth';
import { documentOf, Input } from '@waypost/http';
import { ApiJson, ApiJsonBody } from '@waypost/openapi';
import type { Request, Response } from 'express';
import { z } from 'zod';
import { auditEntry } from '../../audit/audit-document.js';
import { AuditRepository } from '../../audit/audit.repository.js';
import { Restoration, RESTORATION_OUTCOMES } from '../../restoring/restoration.js';
import { Pages } from '../listing/pages.js';
import { next } from '../listing/search-fields.js';
import { Documents } from '../tracking/documents.js';
import { ApiProblems } from '../transfer/descriptions.js';
import { lostEntry } from './operator.bodies.js';
import { OPERATOR, tracking, type TrackingInput } from './tracking.requests.js';

const restored = z.object({
  outcome: z
    .enum(RESTORATION_OUTCOMES)
    .describe(
      '`APPLIED`: what the entry records holds again. `NOTED`: only the entry is back, since there was nothing to apply. `TOO_LATE`: the withdrawn message has been sent meanwhile, or the extended one has been swept.',
    ),
});

@Controller('api/internal/v3/audit')
@ApiTags('Operations')
export class AuditController {
  constructor(
    private readonly entries: AuditRepository,
    private readonly restoration: Restoration,
    private readonly documents: Documents,
    private readonly pages: Pages,
  ) {}

  @Get()
  @RequireUserRole(OPERATOR)
  @ApiOperation({ summary: 'List who changed a message or a partner' })
  @ApiJson(200, 'The entry that was written last comes first.', z.object({ entries: z.array(auditEntry), next }))
  audit(@Input(tracking.audit) query: TrackingInput<'audit'>, @Res() response: Response): Promise<void> {
    return this.pages.search(response, {
      name: 'entries',
      size: query.size,
      after: query.after,
      list: (piece) => this.entries.list({ ...query, ...piece }),
      cursorOf: ({ id }) => id,
      show: (row) => documentOf(auditEntry, row),
    });
  }

  @Post('restoration')
  @HttpCode(200)
  @Header('content-type', 'application/json')
  @RequireUserRole('b2boperations_#write')
  @ApiOperation({ summary: 'After a restore of the database, put a lost entry back and do again what it records' })
  @ApiJsonBody(lostEntry)
  @ApiJson(200, 'The entry is in the list.', restored)
  @ApiProblems('BODY_TOO_LARGE', 'UNSUPPORTED_MEDIA_TYPE', 'STORAGE_UNAVAILABLE')
  async restore(@Input(tracking.none) _: unknown, @Req() request: Request): Promise<z.output<typeof restored>> {
    return {
      outcome: await this.restoration.restore(await this.documents.read(request, lostEntry), callerOf(request)),
    };
  }
}
