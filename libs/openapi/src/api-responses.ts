import { ApiBody, ApiExtension, ApiResponse } from '@nestjs/swagger';
import { jsonSchemaOf } from '@waypost/http';
import type { z } from 'zod';

export function ApiJson(status: number, description: string, schema: z.ZodType): MethodDecorator {
  return ApiResponse({
    status,
    description,
    content: { 'application/json': { schema: jsonSchemaOf(schema) as object } },
  });
}

export function ApiJsonBody(schema: z.ZodType): MethodDecorator {
  return ApiBody({ schema: jsonSchemaOf(schema, 'input') as object });
}

export const PROBLEM_CODES = 'x-problem-codes';

/** Names the codes that a route can answer with, beside those of its whole group. Each service types it by its catalogue. */
export const ApiProblemCodes = (...codes: string[]): MethodDecorator => ApiExtension(PROBLEM_CODES, codes);
