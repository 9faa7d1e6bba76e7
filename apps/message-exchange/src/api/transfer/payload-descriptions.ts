import type { OpenAPIObject } from '@nestjs/swagger';
import type { Reader } from '@waypost/openapi';

type Parameter = NonNullable<OpenAPIObject['paths'][string]['parameters']>[number];

const BYTES = { schema: { type: 'string', format: 'binary' } };

/**
 * Every PUT that answers 201 takes a payload, and every route that can answer with a range gives one.
 * From a list of media types a generated client picks JSON, whatever the payload is. So generators get no list, but
 * headers that the caller must fill. Swagger UI ignores those headers, and lets its user pick from the list.
 */
export function withPayloadsOf(mediaTypes: string[]): (document: OpenAPIObject, reader: Reader) => void {
  return ({ paths }, reader) => {
    const content = Object.fromEntries((reader === 'page' ? mediaTypes : ['*/*']).map((type) => [type, BYTES]));
    const headers = (name: string, description: string, example?: string): Parameter[] =>
      reader === 'page'
        ? []
        : [{ name, in: 'header', required: true, description, schema: { type: 'string' }, example }];
    for (const { put, get } of Object.values(paths)) {
      if (put?.responses[201]) {
        put.requestBody = { required: true, description: 'The payload, stored as it is sent.', content };
        put.parameters?.push(...headers('Content-Type', `The payload's: ${mediaTypes.join(', ')}.`, mediaTypes[0]));
      }
      if (!get?.responses[206]) continue;
      for (const status of [200, 206]) Object.assign(get.responses[status] ?? {}, { content });
      get.parameters?.push(...headers('Accept', 'The media types that will do, which may have wildcards.', '*/*'));
    }
  };
}
