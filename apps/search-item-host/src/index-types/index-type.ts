import { isSnakeCase } from '@waypost/search-item-model';
import { flag, integer, text } from '@waypost/settings';
import jsonata from 'jsonata';
import { z } from 'zod';
import { mappingFile, unmappedFields, type Mapping } from './mapping.js';

export const RECEIVED_MESSAGE_TYPE = 'B2BMessage';

export interface IndexType {
  originType: string;
  majorVersion: number;
  minorVersion: number;
  /** A JSONata expression for each field. Without them, the whole object is the data. */
  fields?: Record<string, string>;
  /** Whether it answers when no major version is asked for. */
  default?: boolean;
  mappingFile?: Mapping;
}

const expression = text().superRefine((source, context) => {
  try {
    jsonata(source);
  } catch (error) {
    const { message, position } = z
      .object({ message: z.string().catch(''), position: z.number().catch(0) })
      .parse(error);
    context.addIssue(`is not valid JSONata at character ${position}: ${message.replace(/\s+/g, ' ')}`);
  }
});

const fields = z.record(z.string(), expression, 'is required').superRefine((given, context) => {
  const wrong = Object.keys(given).find((name) => !isSnakeCase(name));
  if (wrong !== undefined) context.addIssue(`has the name ${JSON.stringify(wrong)}, which is not snake_case`);
  if (Object.keys(given).length === 0) context.addIssue('must name a field');
});

const indexType = z
  .object({
    originType: text()
      .trim()
      .regex(/^[^\s/]{1,128}$/, 'must be up to 128 characters without a space or slash')
      .refine((name) => name !== RECEIVED_MESSAGE_TYPE, 'is built in, and cannot be configured'),
    majorVersion: integer(0, 2_147_483_647),
    minorVersion: integer(0, 2_147_483_647),
    fields,
    default: flag().default(false),
    mappingFile: mappingFile.optional(),
  })
  .superRefine(
    ({ fields: projected, mappingFile: mapping }, context) => {
      const unmapped = mapping ? unmappedFields(projected, mapping) : [];
      if (unmapped.length > 0)
        context.addIssue({
          code: 'custom',
          path: ['mappingFile'],
          message: `lacks the projected field ${unmapped.map((name) => `data.${name}`).join(' and ')}`,
        });
    },
    { when: ({ issues }) => issues.length === 0 },
  );

export const indexTypeSettings = z
  .array(indexType)
  .default([])
  .superRefine((types, context) => {
    const twice = repeated(types.map(({ originType, majorVersion }) => `${originType} ${majorVersion}`));
    if (twice) context.addIssue(`has the major version ${twice} twice`);
    const undecided = repeated(types.filter((type) => type.default).map(({ originType }) => originType));
    if (undecided) context.addIssue(`has two default versions of ${undecided}`);
  });

export function repeated(names: string[]): string | undefined {
  return names.find((name, index) => names.indexOf(name) < index);
}
