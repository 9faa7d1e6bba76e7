import { applyDecorators, Header } from '@nestjs/common';
import { ApiOperation } from '@nestjs/swagger';
import { ApiJson } from '@waypost/openapi';
import type { Code } from '../../problems.js';
import { internalStatus } from '../tracking/status-document.js';
import { ApiProblems } from '../transfer/descriptions.js';

export const GivesStatus = (summary: string, ...codes: Code[]): MethodDecorator =>
  applyDecorators(
    Header('content-type', 'application/json'),
    ApiOperation({ summary }),
    ApiJson(200, 'Its status.', internalStatus),
    ApiProblems('MESSAGE_NOT_FOUND', ...codes),
  );
