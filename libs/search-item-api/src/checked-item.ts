import { isSnakeCase, type SearchItemContainer } from '@waypost/search-item-model';
import { z } from 'zod';
import type { SearchItemRequest } from './search-items.provider.js';

const MAX_NESTING = 500;

const timestamp = z.preprocess((value) => {
  if (value instanceof Date) return value.toJSON();
  return typeof value === 'string' ? value.replace(/\+00:00$/, 'Z') : value;
}, z.iso.datetime('must be a Date, or ISO 8601 text in UTC'));

function absentIfNull<Schema extends z.ZodType>(schema: Schema): z.ZodType<z.output<Schema> | undefined> {
  return z.preprocess((value) => value ?? undefined, schema.optional()).optional();
}

export const searchItem = z.object({
  origin: z.strictObject({
    id: z.string(),
    version: z.string().min(1),
    bp_id: absentIfNull(z.string()),
    tenant: absentIfNull(z.string()),
    created: timestamp,
    modified: timestamp,
    reference: absentIfNull(z.record(z.string(), z.string())),
  }),
  data: z.looseObject({}),
});

/** A copy of `data` would lose its `toJSON`, and turn a map or a promise into an empty object. */
const data = z.custom<object>((value) => isRecord(jsonOf(value)), 'must be an object');

const container = z.object({
  indexMajorVersion: z.int().min(0),
  indexMinorVersion: z.int().min(0),
  searchItem: searchItem.extend({ data }),
});

/** The container as it goes on the wire, or what is wrong with it. A fault names fields, and quotes no value. */
export function checkContainer(found: unknown, request: SearchItemRequest): SearchItemContainer | string {
  const { data: checked, error } = container.safeParse(found);
  if (!checked) return error.issues.map(({ path, message }) => `${z.core.toDotPath(path)}: ${message}`).join('; ');
  if (checked.searchItem.origin.id !== request.originId) return 'origin.id is not the origin_id that was asked for';
  if (checked.indexMajorVersion !== (request.indexMajorVersion ?? checked.indexMajorVersion)) {
    return `it is built for the major version ${checked.indexMajorVersion}`;
  }
  return faultIn(checked.searchItem.data, 'data', 1) ?? checked;
}

/** Finds names that are not snake_case, and values that JSON would silently change or cannot hold. */
function faultIn(given: unknown, path: string, depth: number): string | undefined {
  const value = given instanceof Date ? given.getTime() : jsonOf(given);
  if (typeof value === 'number') return Number.isFinite(value) ? undefined : `${path} is not a valid number or date`;
  if (value === null || value === undefined || typeof value === 'string' || typeof value === 'boolean')
    return undefined;
  if (!Array.isArray(value) && !isRecord(value)) return `${path} is not a JSON value`;
  if (depth > MAX_NESTING) return `data nests deeper than the limit of ${MAX_NESTING} levels`;
  for (const [name, member] of Object.entries(value)) {
    const fault =
      Array.isArray(value) || isSnakeCase(name)
        ? faultIn(member, `${path}.${name}`, depth + 1)
        : `${path}.${name} is not snake_case`;
    if (fault) return fault;
  }
  return undefined;
}

/** Bytes stay bytes, since the `toJSON` of a buffer gives Node's own format. */
function jsonOf(value: unknown): unknown {
  if (ArrayBuffer.isView(value)) return value;
  if (typeof value !== 'object' || value === null || !('toJSON' in value)) return value;
  return typeof value.toJSON === 'function' ? Reflect.apply(value.toJSON, value, []) : value;
}

/** An object whose content is its members, unlike a map, a promise or an error. */
function isRecord(value: unknown): value is object {
  return Object.prototype.toString.call(value) === '[object Object]' && !(Symbol.iterator in Object(value));
}
