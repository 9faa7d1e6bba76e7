import { applyDecorators } from '@nestjs/common';
import { ApiBody, ApiResponse } from '@nestjs/swagger';
import { z } from 'zod';

export function jsonSchemaOf(schema: z.ZodType, io: 'input' | 'output' = 'output'): object {
  return z.toJSONSchema(schema, { io, target: 'openapi-3.0' });
}

export function ApiJson(status: number, description: string, schema: z.ZodType): MethodDecorator {
  return ApiResponse({ status, description, content: { 'application/json': { schema: jsonSchemaOf(schema) } } });
}

export function ApiJsonBody(schema: z.ZodType): MethodDecorator {
  return ApiBody({ schema: jsonSchemaOf(schema, 'input') });
}

/** Describes the statuses that come with a problem document. */
export function ApiProblems(causes: Record<number, string>): MethodDecorator & ClassDecorator {
  const content = { 'application/problem+json': { schema: { $ref: '#/components/schemas/Problem' } } };
  const entries = Object.entries(causes);
  return applyDecorators(
    ...entries.map(([status, description]) => ApiResponse({ status: Number(status), description, content })),
  );
}
