import { parseOrRefuse, RequestShape, requiredText, strictBody, wholeNumber, type InputOf } from '@waypost/http';
import { invalidRequest } from '@waypost/problems';
import { z } from 'zod';
import type { Version } from './object.entities.js';
import { inexactNumberIn, unstorableTextIn } from './storable-json.js';

/** An id and a version together must fit in one index entry. */
const key = requiredText(1024);
const type = z.string().describe('The origin type of a configured index type.');
const objectPath = { type, id: key };

export const requests = {
  write: new RequestShape({ path: objectPath }),
  remove: new RequestShape({
    path: objectPath,
    query: {
      purge: z
        .stringbool({ error: 'must be true or false' })
        .optional()
        .describe('With `true`, the versions are erased too.'),
    },
    keepEmpty: ['purge'],
  }),
  list: new RequestShape({
    path: { type },
    query: {
      after: z.string().optional().describe('The last id of the page before.'),
      size: wholeNumber().default(1000).describe('The most ids to list; 1000 unless given.'),
    },
  }),
};

export type ObjectInput<Route extends keyof typeof requests> = InputOf<(typeof requests)[Route]>;

const TIME = 'must be a time with seconds and a zone, such as 2026-01-31T08:00:00Z';
const time = z.iso
  .datetime({ offset: true, error: TIME })
  .max(40, TIME)
  .regex(/(Z|[+-](0\d|1[0-5]):\d\d)$/, TIME)
  .refine((text) => /^[1-9]/.test(new Date(text).toJSON()), 'must be in the years 1000 to 9999');

export const versionBody = strictBody({
  version: key,
  created: time.nullish().describe('When the object was created; by default, when it was first stored.'),
  modified: time.nullish().describe('When this version was made; by default, now. The latest version is current.'),
  bp_id: key.nullish(),
  tenant: key.nullish(),
  reference: z.record(z.string(), z.string('must be a string'), 'must be an object of strings').nullish(),
  object: z.record(z.string(), z.unknown(), 'must be an object'),
});

export const idPage = z.object({
  ids: z.array(z.string()),
  next: z.string().optional().describe('The `after` of the next page, if there is one.'),
});

export function readVersion({ text, value }: { text: string; value: unknown }): Version {
  parseOrRefuse(versionBody, value);
  const number = inexactNumberIn(text);
  if (number)
    throw invalidRequest(`The number ${number.slice(0, 100)} would not keep its digits. Send it as a string.`);
  const path = unstorableTextIn(value);
  if (path)
    throw invalidRequest(`Field ${path.join('.').slice(0, 200)} holds a NUL character or half of a surrogate pair.`);
  // What was sent is stored, not zod's copy of it, which leaves out members named `__proto__`.
  const { version, created, modified, bp_id, tenant, reference, object } = value as z.output<typeof versionBody>;
  if (Object.hasOwn(reference ?? {}, '__proto__'))
    throw invalidRequest('Field reference cannot have the name __proto__.');
  if (created && modified && Date.parse(created) > Date.parse(modified))
    throw invalidRequest('Field created is later than modified.');
  return {
    version,
    created: created ?? undefined,
    modified: modified ?? undefined,
    content: { bp_id: bp_id ?? undefined, tenant: tenant ?? undefined, reference: reference ?? undefined, object },
  };
}
