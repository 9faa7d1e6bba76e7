import { z } from 'zod';

/** A schema as OpenAPI has it, in the form from which generators make working clients. */
export function jsonSchemaOf(schema: z.core.$ZodType, io: 'input' | 'output' = 'output'): z.core.JSONSchema.BaseSchema {
  return z.toJSONSchema(schema, {
    io,
    target: 'openapi-3.0',
    override: ({ jsonSchema }) => {
      // A client must pass over the fields that a later release adds to an answer.
      if (io === 'output' && jsonSchema.additionalProperties === false) delete jsonSchema.additionalProperties;
      // Generators turn these formats into objects, which no pattern matches.
      if (['uuid', 'date', 'date-time'].includes(jsonSchema.format ?? '')) delete jsonSchema.pattern;
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
      if (jsonSchema.maximum !== Number.MAX_SAFE_INTEGER) return;
      delete jsonSchema.maximum;
      jsonSchema.format = 'int64';
    },
  });
}
