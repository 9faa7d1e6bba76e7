import type { RecordSchema, Schema } from '../schema.js';
import { TOO_COMPLEX, type Fault } from './faults.js';
import { memoize } from './memoize.js';
import { typesIn } from './walk.js';
import { WorkBudget } from './work-budget.js';

/**
 * Java's classic decoder copies a record's grammar into each field, array or map that holds it without a union. A record
 * that holds itself in that way is copied while a gap is still open for an enclosing record that it holds too, and the
 * gap in the copy is never filled. Whether a decoder gets there depends on how it enters the cycle, and so on the reader.
 */
export const faultsOfRecursionIn = memoize((writer: Schema): Fault[] => {
  const budget = new WorkBudget();
  const reachedFrom = (root: Schema, barrier?: Schema): Schema[] => {
    const reached = [...typesIn(root, barrier).keys()];
    budget.spend(reached.length);
    return reached;
  };
  for (const inner of typesIn(writer).keys()) {
    if (inner.type !== 'record' || !inner.fields.some(({ schema }) => schema.type === 'record')) continue;
    const holdsItself = (barrier?: Schema): boolean => reachedFrom(inner, barrier).some((type) => holds(type, inner));
    const outer = (holdsItself() ? recordsHeldBy(inner) : []).find(
      (held) => budget.spend(1) && reachedFrom(held).includes(inner) && holdsItself(held),
    );
    if (!budget.spend(1)) return [TOO_COMPLEX];
    if (!outer) continue;
    const cause = `${inner.fullName} holds both itself and the enclosing ${outer.fullName}, on which Java's classic decoder fails once the schemas differ`;
    return [
      { type: 'TOO_COMPLEX', cause, repair: `Use a new message type, in which ${outer.fullName} is held in a union` },
    ];
  }
  return [];
});

function holds(type: Schema, record: RecordSchema): boolean {
  if (type.type === 'record') return type.fields.some(({ schema }) => schema === record);
  return (type.type === 'array' && type.items === record) || (type.type === 'map' && type.values === record);
}

/** Those that are the type of one of its fields, or of one of theirs. */
function recordsHeldBy(record: RecordSchema): RecordSchema[] {
  const held = new Set([record]);
  for (const { fields } of held) for (const { schema } of fields) if (schema.type === 'record') held.add(schema);
  return [...held].slice(1);
}
