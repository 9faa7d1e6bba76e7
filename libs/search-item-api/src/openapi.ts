import { z } from 'zod';
import { searchItem } from './checked-item.js';
import { PARAMETERS } from './request.js';

const header = (type: string, description: string): object => ({ description, schema: { type } });
const problem = (description: string): object => ({
  description,
  content: { 'application/problem+json': { schema: { type: 'object' } } },
});

const itemSchema = z.toJSONSchema(searchItem, {
  target: 'openapi-3.0',
  override: ({ jsonSchema }) => {
    // Generators turn a time into an object, which no pattern matches.
    if (jsonSchema.format === 'date-time') delete jsonSchema.pattern;
  },
});

/** The endpoint as OpenAPI 3.0 paths, to merge into an application's own description. */
export const SEARCH_ITEMS_PATHS: Record<string, { get: object }> = {
  '/index-api/searchitems': {
    get: {
      operationId: 'findSearchItem',
      summary: 'Get the search representation of a business object',
      tags: ['Search items'],
      parameters: Object.entries(PARAMETERS).map(([name, about]) => ({
        name,
        in: 'query',
        ...about,
        schema: { type: 'string' },
      })),
      responses: {
        200: {
          description: 'The search item.',
          headers: {
            'index-major-version': header('integer', 'The major version of the index that the item is built for.'),
            'index-minor-version': header('integer', 'The minor version of that index.'),
            'index-type': header('string', 'The index type, when `index_major_version` was given.'),
          },
          content: { 'application/json': { schema: itemSchema } },
        },
        400: problem('A parameter is missing or wrong.'),
        401: problem('There is no authenticated caller.'),
        403: problem('The caller lacks the role.'),
        404: problem('There is no such object.'),
        422: problem('The item cannot be built for that index version.'),
        500: problem('The provider gave something other than what was asked for.'),
      },
    },
  },
};
