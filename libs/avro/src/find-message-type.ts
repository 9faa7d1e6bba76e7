import type { RecordSchema, SchemaSet } from './schema.js';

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
