import { isNamed, type NamedSchema, type Schema } from '../schema.js';
import { memoize } from './memoize.js';

/** For each alias anywhere in a reader, the types that claim it. A decoder renames the writer's type throughout. */
export const claimantsIn = memoize((reader: Schema) => {
  const claimants = new Map<string, NamedSchema[]>();
  const reached = new Set([reader]);
  for (const schema of reached) {
    if (isNamed(schema)) {
      for (const alias of schema.aliases) claimants.set(alias, [...(claimants.get(alias) ?? []).slice(0, 1), schema]);
    }
    for (const child of childrenOf(schema)) reached.add(child);
  }
  return claimants;
});

function childrenOf(schema: Schema): readonly Schema[] {
  if (schema.type === 'record') return schema.fields.map((field) => field.schema);
  if (schema.type === 'union') return schema.branches;
  if (schema.type === 'array') return [schema.items];
  return schema.type === 'map' ? [schema.values] : [];
}
