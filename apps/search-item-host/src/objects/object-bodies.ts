import { parseOrRefuse, strictBody } from '@waypost/http';
import { invalidRequest, Problem } from '@waypost/problems';
import jsonc from 'jsonc-parser';
import { z } from 'zod';
import { exactTimeOf } from './exact-time.js';
import { MOST_AHEAD_MS } from './object-state.js';
import type { ObjectWrite, Version } from './object.entities.js';
import { key } from './object.requests.js';
import { inexactNumberIn, unstorableTextIn } from './storable-json.js';

const MOST_IN_BULK = 1000;

interface JsonBody {
  text: string;
  value: unknown;
}

const TIME = 'must be a time with seconds and a zone, such as 2026-01-31T08:00:00Z';
const time = z.iso
  .datetime({ offset: true, error: TIME })
  .max(40, TIME)
  .refine((text) => /(Z|[+-](0\d|1[0-5]):\d\d)$/.test(text), TIME)
  .refine((text) => /^[1-9]/.test(new Date(text).toJSON()), 'must be in the years 1000 to 9999');

export const versionBody = strictBody({
  version: key,
  created: time.nullish().describe('When the object was created; by default, when it was first stored.'),
  modified: time
    .nullish()
    .describe('When this version was made; by default, now. The latest version is current. At most a day ahead.'),
  bp_id: key.nullish(),
  tenant: key.nullish(),
  reference: z.record(z.string(), z.string('must be a string'), 'must be an object of strings').nullish(),
  object: z.record(z.string(), z.unknown(), 'must be an object'),
});

const bulkOf = <Entry extends z.ZodType>(entry: Entry): z.ZodType<{ objects: z.output<Entry>[] }> =>
  strictBody({
    objects: z.array(entry, 'must be a list').max(MOST_IN_BULK, `is over the limit of ${MOST_IN_BULK} objects`),
  });

export const bulkBody = bulkOf(strictBody({ id: key, ...versionBody.shape }));
/** A fault in anything else refuses only its own object. */
const bulkOutline = bulkOf(z.object({ id: z.string('must be a string') }, 'must be an object'));

/** An object of a bulk write, or why it is not valid. */
export type BulkEntry = ObjectWrite | { id: string; fault: Problem };

export function readVersion({ text, value }: JsonBody): Version {
  return versionOf(value, inexactNumberIn(text));
}

export function readBulk({ text, value }: JsonBody, maxValueBytes: number): BulkEntry[] {
  parseOrRefuse(bulkOutline, value);
  const inexact = inexactNumberIn(text) ? inexactNumbersByEntry(text) : undefined;
  // An id that no URL can hold could never be looked up or purged.
  const addressable = z.object({
    id: key
      .refine((id) => !/[\ufffe\uffff]/.test(id), 'holds a control character')
      .refine((id) => Buffer.byteLength(id) <= maxValueBytes, `is over the limit of ${maxValueBytes} bytes`),
  });
  return (value as z.output<typeof bulkOutline>).objects.map(({ id, ...version }, at) => {
    try {
      return { ...parseOrRefuse(addressable, { id }), ...versionOf(version, inexact?.get(at)) };
    } catch (fault) {
      if (fault instanceof Problem) return { id, fault };
      throw fault;
    }
  });
}

function inexactNumbersByEntry(text: string): Map<unknown, string> {
  const numbers = new Map<unknown, string>();
  jsonc.visit(text, {
    onLiteralValue: (value, offset, length, _line, _column, pathOf) => {
      const number = typeof value === 'number' && inexactNumberIn(text.slice(offset, offset + length));
      if (number) numbers.set(pathOf()[1], number);
    },
  });
  return numbers;
}

function versionOf(value: unknown, inexactNumber?: string): Version {
  parseOrRefuse(versionBody, value);
  if (inexactNumber)
    throw invalidRequest(`The number ${inexactNumber.slice(0, 100)} would not keep its digits. Send it as a string.`);
  const path = unstorableTextIn(value);
  if (path)
    throw invalidRequest(`Field ${path.join('.').slice(0, 200)} holds a NUL character or half of a surrogate pair.`);
  // What was sent is stored, not zod's copy of it, which leaves out members named `__proto__`.
  const { version, created, modified, bp_id, tenant, reference, object } = value as z.output<typeof versionBody>;
  if (Object.hasOwn(reference ?? {}, '__proto__'))
    throw invalidRequest('Field reference cannot have the name __proto__.');
  if (modified && Date.parse(modified) > Date.now() + MOST_AHEAD_MS)
    throw invalidRequest(`Field modified is ${modified}, which is more than a day ahead.`);
  if (created && modified && Date.parse(created) > Date.parse(modified))
    throw invalidRequest('Field created is later than modified.');
  return {
    version,
    created: created ? exactTimeOf(created) : undefined,
    modified: modified ? exactTimeOf(modified) : undefined,
    content: { bp_id: bp_id ?? undefined, tenant: tenant ?? undefined, reference: reference ?? undefined, object },
  };
}
