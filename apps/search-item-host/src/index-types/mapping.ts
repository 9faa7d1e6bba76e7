import { fileContent } from '@waypost/settings';
import jsonc, { type ParseError } from 'jsonc-parser';
import { z } from 'zod';

const properties = z.record(z.string(), z.looseObject({}, 'must be an object'), 'must be an object');
const mappings = z.looseObject(
  { properties: z.object({ data: z.looseObject({ properties }, 'is missing') }, 'is missing').catchall(z.unknown()) },
  'must be an object',
);
const creation = z.strictObject(
  { mappings, settings: z.looseObject({}, 'must be an object').optional() },
  'may have only mappings and settings',
);

/** What an index is created with. Its documents are search items, so the projected fields are under `data`. */
export type Mapping = z.output<typeof creation>;

/** The body that creates an index, or its `mappings` alone. */
export const mappingFile = fileContent().transform((text, context): Mapping => {
  const errors: ParseError[] = [];
  const given: unknown = jsonc.parse(text, errors, { allowTrailingComma: true });
  if (errors[0]) {
    context.addIssue(`is not valid JSON at line ${text.slice(0, errors[0].offset).split(/\r\n?|\n/).length}`);
    return z.NEVER;
  }
  const isBare = !Object.hasOwn(Object(given) as object, 'mappings');
  const { data, error } = creation.safeParse(isBare ? { mappings: given } : given);
  for (const { path, message } of error?.issues ?? []) {
    const place = path.slice(isBare ? 1 : 0).join('.') || 'it';
    context.addIssue(`must map a search item, with its fields in properties.data.properties, but ${place} ${message}`);
  }
  return data ?? z.NEVER;
});

/** A field that is an object may be mapped by its members alone, as in `customer.name`. */
export function unmappedFields(fields: Record<string, string>, { mappings: given }: Mapping): string[] {
  const mapped = Object.keys(given.properties.data.properties).map((name) => name.split('.')[0]);
  return Object.keys(fields).filter((name) => !mapped.includes(name));
}
