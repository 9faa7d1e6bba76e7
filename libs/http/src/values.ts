import { invalidRequest } from '@waypost/problems';
import { z } from 'zod';

/** It is published, and Swagger UI reads a pattern without the Unicode flag, so it cannot say `\p{Cc}`. */
// eslint-disable-next-line no-control-regex
const WITHOUT_CONTROLS = /^[^\x00-\x1f\x7f-\x9f]+$/;
const UNSTORABLE = 'holds a control character or half of a surrogate pair';

/** Text from a JSON body that is not blank, and that PostgreSQL can hold and index. */
export function requiredText(maxBytes: number): z.ZodString {
  return z
    .string({
      error: (issue) => (issue.input === undefined || issue.input === null ? 'is required' : 'must be a string'),
    })
    .refine((text) => text.trim() !== '', 'must not be blank')
    .regex(WITHOUT_CONTROLS, UNSTORABLE)
    .refine((text) => !/\p{Cs}/u.test(text), UNSTORABLE)
    .refine((text) => Buffer.byteLength(text) <= maxBytes, `is over the limit of ${maxBytes} bytes`);
}

/** A count in a query, from 1 up. It has no upper bound here, since callers cap it. */
export function wholeNumber(): z.ZodType<number, string> {
  return z
    .string()
    .regex(/^0*[1-9]\d*$/, 'must be a whole number of 1 or more')
    .transform(Number)
    .meta({ type: 'integer', minimum: 1 });
}

/** Parses a JSON body, or refuses it with the path of the first field that is wrong. */
export function parseOrRefuse<Output>(schema: z.ZodType<Output>, body: unknown): Output {
  const result = schema.safeParse(body);
  if (result.success) return result.data;
  const [{ path, message } = { path: [], message: 'is invalid' }] = result.error.issues;
  throw invalidRequest(`${path.length > 0 ? `Field ${z.core.toDotPath(path)}` : 'The body'} ${message}.`);
}

/** A JSON object with these fields and no other. */
export function strictBody<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === 'unrecognized_keys'
        ? `has the unknown field ${issue.keys[0]?.slice(0, 100) ?? ''}`
        : 'must be an object',
  });
}
