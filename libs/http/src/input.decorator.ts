import { createParamDecorator, Injectable, type ExecutionContext, type PipeTransform } from '@nestjs/common';
import { ApiHeader, ApiParam, ApiQuery } from '@nestjs/swagger';
import type { Request } from 'express';
import { z } from 'zod';
import { InputLimits, type RequestShape } from './request-shape.js';

type Shape = Pick<RequestShape, 'fields'> & { read: (request: Request, limits: InputLimits) => unknown };

interface Unread {
  shape: Shape;
  request: Request;
}

@Injectable()
class InputPipe implements PipeTransform<Unread> {
  constructor(private readonly limits: InputLimits) {}

  transform({ shape, request }: Unread): unknown {
    return shape.read(request, this.limits);
  }
}

/** OpenAPI describes these with the request body and the responses, and ignores them as parameters. */
const DESCRIBED_ELSEWHERE = new Set(['accept', 'content-type']);

/** Gives a handler its validated input, after the guards, and puts the same fields in the OpenAPI description. */
export function Input(shape: Shape): ParameterDecorator {
  const unread = createParamDecorator((_: unknown, context: ExecutionContext): Unread => {
    return { shape, request: context.getArgByIndex<Request>(0) };
  });
  return (target, key = '', index) => {
    unread(InputPipe)(target, key, index);
    const handler = Object.getOwnPropertyDescriptor(target, key) ?? {};
    for (const field of shape.fields.filter(({ name }) => !DESCRIBED_ELSEWHERE.has(name))) {
      describe(field)(target, key, handler);
    }
  };
}

function describe({ place, name, schema }: Shape['fields'][number]): MethodDecorator {
  const { description, ...jsonSchema } = z.toJSONSchema(schema, { io: 'input', target: 'openapi-3.0' });
  const required = !z.safeParse(schema, undefined).success;
  const decorator = { path: ApiParam, query: ApiQuery, header: ApiHeader }[place];
  return decorator({ name, description, required, schema: jsonSchema as object });
}
