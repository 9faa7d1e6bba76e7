import type { Schema } from '../schema.js';
import { serializeSchema } from '../stored-form/serialize-schema.js';
import { typesIn } from './walk.js';

/** Whether two schemas that were read from files differ in nothing but comments, layout and custom properties. */
export function isSameSchema(one: Schema, other: Schema): boolean {
  return serializeSchema(one) === serializeSchema(other) && defaultsIn(one) === defaultsIn(other);
}

function defaultsIn(schema: Schema): string {
  const fields = [...typesIn(schema).keys()].flatMap((type) => (type.type === 'record' ? type.fields : []));
  return JSON.stringify(fields.map(({ defaultText }) => defaultText));
}
