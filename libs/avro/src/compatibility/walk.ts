import type { Schema } from '../schema.js';
import { ARRAY_ITEMS, MAP_VALUES, type FieldPath } from './field-path.js';

/** Each type that a schema reaches, with the shortest path to it. No path leads through `barrier`. */
export function typesIn(root: Schema, barrier?: Schema): Map<Schema, FieldPath> {
  const reached = new Map<Schema, FieldPath>([[root, undefined]]);
  const reach = (schema: Schema, path: FieldPath): unknown =>
    schema === barrier || reached.has(schema) || reached.set(schema, path);
  for (const [schema, parent] of reached) {
    if (schema.type === 'record') for (const field of schema.fields) reach(field.schema, { parent, step: field.name });
    else if (schema.type === 'union') for (const branch of schema.branches) reach(branch, parent);
    else if (schema.type === 'array') reach(schema.items, { parent, step: ARRAY_ITEMS });
    else if (schema.type === 'map') reach(schema.values, { parent, step: MAP_VALUES });
  }
  return reached;
}
