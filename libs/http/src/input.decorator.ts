import { createParamDecorator, type ExecutionContext } from '@nestjs/common';
import { ApiHeader, ApiParam, ApiQuery } from '@nestjs/swagger';
import type { Request } from 'express';
import { z } from 'zod';
import { jsonSchemaOf } from './json-schema.js';
import type { InputLimits, RequestShape } from './request-shape.js';

type Shape = Pick<RequestShape, 'fields'> & { read: (request: Request, limits: InputLimits) => unknown };

/** OpenAPI describes these with the request body and the responses, and ignores them as parameters. */
const DESCRIBED_ELSEWHERE = new Set(['accept', 'content-type']);

/** Gives a handler its validated input, after the guards, and puts the same fields in the OpenAPI description. */
export function Input(shape: Shape): ParameterDecorator {
  const read = createParamDecorator((_: unknown, context: ExecutionContext): unknown => {
    const request = context.getArgByIndex<Request>(0);
    return shape.read(request, request.app.locals.inputLimits as InputLimits);
  });
  return (target, key = '', index) => {
    read()(target, key, index);
    const handler = Object.getOwnPropertyDescriptor(target, key) ?? {};
    for (const field of shape.fields.filter(({ name }) => !DESCRIBED_ELSEWHERE.has(name))) {
      describe(field)(target, key, handler);
    }
  };
}

function describe({ place, name, schema }: Shape['fields'][number]): MethodDecorator {
  // Everything arrives as text, but a client's author wants to pass a number or a flag as one.
  const parsed = z.toJSONSchema(schema, { io: 'output', target: 'openapi-3.0', unrepresentable: 'any' });
  const isText = parsed.type !== 'integer' && parsed.type !== 'boolean';
  const { description, ...jsonSchema } = isText ? jsonSchemaOf(schema, 'input') : parsed;
  const required = !z.safeParse(schema, undefined).success;
  const decorator = { path: ApiParam, query: ApiQuery, header: ApiHeader }[place];
  return decorator({ name, description, required, schema: jsonSchema as object });
}
