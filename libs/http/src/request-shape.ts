import { invalidRequest } from '@waypost/problems';
import type { Request } from 'express';
import { z } from 'zod';
import { headerText, queryOf, refuseOtherThanUtf8 } from './request-text.js';

/** The longest path, query or header value, in UTF-8 bytes, and the names that have a limit of their own. */
export class InputLimits {
  constructor(
    readonly valueBytes: number,
    readonly valueBytesByName: ReadonlyMap<string, number> = new Map(),
  ) {}
}

type Place = 'path' | 'query' | 'header';

interface Field {
  place: Place;
  name: string;
  schema: z.core.$ZodType;
}

interface Fields<Path, Query, Headers> {
  path?: Path;
  query?: Query;
  headers?: Headers;
  /** An empty value counts as absent, except under these names. */
  keepEmpty?: string[];
  /** Refuses an unknown query parameter, and text that is not UTF-8. Every new route has it. */
  strict?: boolean;
}

// eslint-disable-next-line @typescript-eslint/no-generated-empty-object-type -- It adds nothing to an intersection.
type NoFields = Record<never, never>;

const PLACE_NAMES = { path: 'Path parameter', query: 'Query parameter', header: 'Header' };

/** What no XML document, PostgreSQL text or response header could carry back. */
// eslint-disable-next-line no-control-regex
const CONTROL_CHARACTER = /[\u0000-\u0008\u000a-\u001f\u007f\ufffe\uffff]/;

export type InputOf<Shape extends { read: (...args: never[]) => unknown }> = ReturnType<Shape['read']>;

/** The path parameters, query parameters and headers of a route. It validates requests, and describes them. */
export class RequestShape<
  Path extends z.ZodRawShape = NoFields,
  Query extends z.ZodRawShape = NoFields,
  Headers extends z.ZodRawShape = NoFields,
> {
  readonly fields: readonly Field[];
  private readonly schema: z.ZodObject<Path & Query & Headers>;
  private readonly strict: boolean;
  private readonly keepEmpty: ReadonlySet<string>;

  constructor({ path, query, headers, keepEmpty, strict = false }: Fields<Path, Query, Headers>) {
    this.fields = [...fieldsAt('path', path), ...fieldsAt('query', query), ...fieldsAt('header', headers)];
    this.schema = z.object({ ...path, ...query, ...headers } as Path & Query & Headers);
    this.strict = strict;
    this.keepEmpty = new Set(keepEmpty);
  }

  read(request: Request, limits: InputLimits): z.output<z.ZodObject<Path & Query & Headers>> {
    const query = queryOf(request);
    if (this.strict) this.refuseUnknown(request, [...query.keys()]);
    const given: Record<string, string> = {};
    for (const field of this.fields) {
      const { place, name } = field;
      const value =
        place === 'header' ? headerText(request, name) : place === 'path' ? request.params[name] : query.get(name);
      if (value === undefined || (value === '' && !this.keepEmpty.has(name))) continue;
      given[name] = checkedText(field, value, limits);
    }

    const result = this.schema.safeParse(given);
    if (result.success) return result.data;
    const faults = this.fields.flatMap((field) => {
      const issue = result.error.issues.find(({ path }) => path[0] === field.name);
      return issue ? [`${labelOf(field)} ${field.name in given ? issue.message : 'is required'}.`] : [];
    });
    throw invalidRequest(faults.join(' '));
  }

  private refuseUnknown(request: Request, parameters: string[]): void {
    const namesAt = (wanted: Place): string[] =>
      this.fields.flatMap(({ place, name }) => (place === wanted ? [name] : []));
    const [known, headers] = [namesAt('query'), namesAt('header')];
    const unknown = parameters.find((name) => !known.includes(name));
    if (unknown !== undefined) {
      const choice = known.length > 0 ? `There are ${known.join(', ')}.` : 'This route has none.';
      throw invalidRequest(`Query parameter ${unknown.slice(0, 100)} is not known. ${choice}`);
    }
    refuseOtherThanUtf8(request, headers);
  }
}

function fieldsAt(place: Place, shape: z.ZodRawShape = {}): Field[] {
  return Object.entries(shape).map(([name, schema]) => ({ place, name, schema }));
}

function labelOf({ place, name }: Field): string {
  return `${PLACE_NAMES[place]} ${name}`;
}

function checkedText(field: Field, value: string | string[], limits: InputLimits): string {
  if (typeof value !== 'string') throw invalidRequest(`${labelOf(field)} is given more than once.`);
  const limit = limits.valueBytesByName.get(field.name) ?? limits.valueBytes;
  if (value.length * 3 > limit && Buffer.byteLength(value) > limit) {
    throw invalidRequest(`${labelOf(field)} is over the limit of ${limit} bytes in UTF-8.`);
  }
  if (CONTROL_CHARACTER.test(value)) throw invalidRequest(`${labelOf(field)} holds a control character.`);
  return value;
}
