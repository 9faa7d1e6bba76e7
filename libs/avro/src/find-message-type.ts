import { isNamed, type NamedSchema, type RecordSchema, type Schema, type SchemaSet } from './schema.js';

export class MessageTypeError extends Error {
  override readonly name = 'MessageTypeError';
}

/** The record with this simple name, whether the entry file declares it or imports it. */
export function findMessageType(set: SchemaSet, simpleName: string): RecordSchema {
  const [first, second] = set.namedTypes.filter(
    (schema): schema is RecordSchema => schema.type === 'record' && schema.simpleName === simpleName,
  );
  if (!first) throw new MessageTypeError(`The schema has no record named ${simpleName}`);
  if (second) {
    throw new MessageTypeError(`The name ${simpleName} is ambiguous: it fits ${first.fullName} and ${second.fullName}`);
  }
  return first;
}

/** The records that the entry file declares, and that no other type in that file uses. */
export function rootRecords({ ownTypes }: SchemaSet): RecordSchema[] {
  const records = ownTypes.filter((type) => type.type === 'record');
  const used = new Set(
    records.flatMap((user) => user.fields.flatMap(({ schema }) => namedIn(schema)).filter((type) => type !== user)),
  );
  return records.filter((record) => !used.has(record));
}

export function findKeyType(set: SchemaSet): RecordSchema {
  const [first, second] = rootRecords(set);
  if (!first) throw new MessageTypeError('The key schema has no record that no other type uses');
  if (second) throw new MessageTypeError(`The key is ambiguous: nothing uses ${first.fullName} or ${second.fullName}`);
  return first;
}

function namedIn(schema: Schema): NamedSchema[] {
  if (schema.type === 'union') return schema.branches.flatMap(namedIn);
  if (schema.type === 'array') return namedIn(schema.items);
  if (schema.type === 'map') return namedIn(schema.values);
  return isNamed(schema) ? [schema] : [];
}
