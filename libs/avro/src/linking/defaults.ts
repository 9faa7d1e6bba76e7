import type { DefaultFault, Field } from '../schema.js';
import type { Value } from '../syntax/syntax-tree.js';
import { valueText } from '../syntax/values.js';
import { DefaultMatcher, type Need } from './default-matcher.js';

export type OpenField = { -readonly [Key in keyof Field]: Field[Key] };

/**
 * Notes on each field whether its default can be applied. A default that does not fit its type is an error. Others
 * pass Apache Avro's parser and fail only when a reader needs them, so they count as no default.
 */
export function judgeDefaults(defaults: ReadonlyMap<OpenField, Value>): void {
  const matcher = new DefaultMatcher(defaults);
  const needs = new Map([...defaults].map(([field, value]) => [field, matcher.needsOf(field, value)]));
  const complete = withAllNeedsMet(needs);
  for (const [field, value] of defaults) {
    const fault = complete.has(field) ? ownFaultOf(field, value) : faultAmong(needs.get(field));
    if (fault) field.defaultFault = fault;
    else field.hasDefault = true;
    field.defaultText = valueText(value);
    if (matcher.withRecordInDefault.has(field)) field.hasRecordInDefault = true;
  }
}

/** Java's fast reader takes the field's type for an array if the default is an empty one. */
function ownFaultOf({ schema }: Field, value: Value): DefaultFault | undefined {
  return schema.type === 'union' && value.kind === 'array' && value.items.length === 0 ? 'empty array' : undefined;
}

function faultAmong(needs: Iterable<Need> = []): DefaultFault {
  return [...needs].find((need) => typeof need === 'string') ?? 'incomplete';
}

/** Leaves out a default that leads back to itself, as well as one that leads to a fault. */
function withAllNeedsMet(needsByField: ReadonlyMap<Field, ReadonlySet<Need>>): Set<Field> {
  const complete = new Set<Field>();
  const unmetCounts = new Map<Field, number>();
  const dependants = new Map<Need, Field[]>();
  for (const [field, needs] of needsByField) {
    unmetCounts.set(field, needs.size);
    if (needs.size === 0) complete.add(field);
    for (const need of needs) {
      const waiting = dependants.get(need) ?? [];
      waiting.push(field);
      dependants.set(need, waiting);
    }
  }
  // Iterating a set also visits what is added meanwhile.
  for (const field of complete) {
    for (const dependant of dependants.get(field) ?? []) {
      const unmet = (unmetCounts.get(dependant) ?? 0) - 1;
      unmetCounts.set(dependant, unmet);
      if (unmet === 0) complete.add(dependant);
    }
  }
  return complete;
}
