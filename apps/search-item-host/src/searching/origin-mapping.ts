import { z } from 'zod';
import type { Scope } from './scope.js';

const absent = z.never().optional();
const sortable = { doc_values: z.literal(true).optional(), null_value: absent };
/** As `text`, or with a normalizer, the filter for the tenant `a` would also match `a-b`, or `A`. */
const exactText = z.object({
  type: z.literal('keyword'),
  normalizer: absent,
  ignore_above: z.number().min(1024).optional(),
  ...sortable,
});
const date = z.object({ type: z.literal('date'), ...sortable });

/** A mapping file may map `origin` in its own way. Gives the field that a search in this scope cannot rely on. */
export function faultOfOrigin(mapped: Record<string, unknown>, scope: Scope): string | undefined {
  const inexact = ['id', ...(scope === 'all' ? [] : [scope.field])].find(
    (name) => !exactText.safeParse(mapped[name]).success,
  );
  if (inexact) return `origin.${inexact} as a plain keyword`;
  return date.safeParse(mapped.modified).success ? undefined : 'origin.modified as a plain date';
}
