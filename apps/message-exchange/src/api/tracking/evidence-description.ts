import { applyDecorators, Header } from '@nestjs/common';
import { ApiOperation, ApiResponse } from '@nestjs/swagger';
import { ApiProblems } from '../transfer/descriptions.js';

const JOSE = 'application/jose';

export function ApiEvidence(summary: string): MethodDecorator {
  return applyDecorators(
    ApiOperation({ summary }),
    ApiResponse({
      status: 200,
      description: 'A compact JWS, signed with ES256. Its payload is the status with its `events`, and `iat`.',
      content: { [JOSE]: { schema: { type: 'string' } } },
    }),
    Header('content-type', JOSE),
    ApiProblems('MESSAGE_NOT_FOUND', 'EVIDENCE_OFF'),
  );
}
