import { findIncompatibilities, type Incompatibility, type Schema } from '@waypost/avro';

export const PARTS = ['key', 'value'] as const;

/** One version of a message type. */
export interface MessageSchema {
  value: Schema;
  key?: Schema;
}

export interface PartIncompatibility extends Incompatibility {
  part: (typeof PARTS)[number];
}

/** Keys are compared only if both sides have one: a side without a key schema does not decode the key as Avro. */
export function compareMessages(
  reader: MessageSchema,
  writer: MessageSchema,
  compare: (reader: Schema, writer: Schema) => Incompatibility[] = findIncompatibilities,
): PartIncompatibility[] {
  return PARTS.flatMap((part) => {
    const [read, written] = [reader[part], writer[part]];
    return read && written ? compare(read, written).map((found) => ({ ...found, part })) : [];
  });
}
