import { applyDecorators } from '@nestjs/common';
import { ApiHeader, ApiResponse } from '@nestjs/swagger';
import { ApiProblemCodes } from '@waypost/openapi';
import type { Code } from '../../problems.js';

// The OpenAPI responses that the three APIs have in common.

export const ApiProblems: (...codes: Code[]) => MethodDecorator = ApiProblemCodes;

export function ApiUpload(...codes: Code[]): MethodDecorator {
  const description = 'The message is durably stored, now or by an earlier request with the same payload.';
  return applyDecorators(
    ApiHeader({
      name: 'content-disposition',
      required: false,
      description: 'The name that downloads offer, as in `attachment; filename="invoice.pdf"`.',
      schema: { type: 'string' },
    }),
    ApiResponse({ status: 201, description }),
    ApiProblems(
      ...codes,
      ...([
        'DIGEST_MISMATCH',
        'DIGEST_MISSING',
        'MEDIA_TYPE_NOT_ACCEPTED',
        'REQUEST_TIMEOUT',
        'LENGTH_REQUIRED',
      ] as const),
      ...([
        'MESSAGE_CONFLICT',
        'MESSAGE_EXPIRED',
        'MESSAGE_WITHDRAWN',
        'BODY_TOO_LARGE',
        'UNSUPPORTED_CONTENT_ENCODING',
      ] as const),
      ...(['TOO_MANY_UPLOADS', 'STORAGE_UNAVAILABLE', 'STORAGE_FULL', 'UPLOAD_OVERTAKEN'] as const),
    ),
  );
}

export const PARTNER_DOWNLOAD: Code[] = ['MESSAGE_NOT_FOUND', 'TOO_MANY_DOWNLOADS'];
export const NEXT: Code[] = ['NO_NEXT_MESSAGE', 'UNKNOWN_CURSOR', 'TOO_MANY_DOWNLOADS', 'TOO_MANY_WAITING_POLLS'];

export function ApiDownload(codes: Code[], ownHeaders: string[] = []): MethodDecorator {
  const headers = Object.fromEntries(
    [...ownHeaders, 'content-disposition', 'etag', 'repr-digest'].map((name) => [name, { schema: { type: 'string' } }]),
  );
  return applyDecorators(
    ApiResponse({ status: 200, description: 'The payload, as it was sent.', headers }),
    ApiResponse({ status: 206, description: 'The range that was asked for.', headers }),
    ApiResponse({ status: 304, description: 'The payload has the `ETag` in `if-none-match`.' }),
    ApiProblems(
      ...codes,
      'NOT_ACCEPTABLE',
      'RANGE_NOT_SATISFIABLE',
      'STORAGE_UNAVAILABLE',
      'PAYLOAD_MISSING',
      'PAYLOAD_DAMAGED',
    ),
  );
}
