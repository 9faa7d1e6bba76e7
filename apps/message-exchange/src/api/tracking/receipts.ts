import { applyDecorators, HttpCode } from '@nestjs/common';
import { ApiResponse } from '@nestjs/swagger';
import { strictBody } from '@waypost/http';
import { ApiJsonBody } from '@waypost/openapi';
import { z } from 'zod';
import type { Code } from '../../problems.js';
import { ApiProblems } from '../transfer/descriptions.js';

const MAX_REASON_BYTES = 4096;

export const receipt = strictBody({
  outcome: z.enum(['ACKNOWLEDGED', 'REJECTED'], 'must be ACKNOWLEDGED or REJECTED'),
  reason: z
    .string('must be a string')
    .refine((text) => !/[^\P{Cc}\t\n\r]|\p{Cs}/u.test(text), 'holds a control character or half of a surrogate pair')
    .refine((text) => Buffer.byteLength(text) <= MAX_REASON_BYTES, `is over the limit of ${MAX_REASON_BYTES} bytes`)
    .nullish()
    .transform((text) => (text?.trim() ? text : undefined)),
  sha256: z
    .string('must be a string')
    .regex(/^[\da-fA-F]{64}$/, 'must be 64 hexadecimal digits')
    .toLowerCase()
    .nullish()
    .transform((hex) => hex ?? undefined)
    .describe("The SHA-256 of the bytes that you received. It must be the payload's."),
});

export function ApiReceipt(...codes: Code[]): MethodDecorator {
  return applyDecorators(
    HttpCode(204),
    ApiJsonBody(receipt),
    ApiResponse({ status: 204, description: 'The receipt is durably stored, now or by an earlier request.' }),
    ApiProblems(
      ...codes,
      'MESSAGE_NOT_FOUND',
      'RECEIPT_CONFLICT',
      'DIGEST_CONFLICT',
      'BODY_TOO_LARGE',
      'UNSUPPORTED_MEDIA_TYPE',
    ),
  );
}
