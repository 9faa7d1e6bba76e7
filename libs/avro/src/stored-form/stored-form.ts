import { z } from 'zod';
import { DEFAULT_FAULTS, PRIMITIVE_TYPES } from '../schema.js';

/**
 * Stored texts are kept for ever: a change of shape or meaning needs a new number, and a reader for the old one.
 * Format 2 adds `defaultFault` and `hasRecordInDefault` to a field. A text that has neither is written as format 1.
 */
const FORMATS = [1, 2] as const;
export type Format = (typeof FORMATS)[number];

const index = z.int().nonnegative();
const aliases = z.array(z.string()).optional();
const logicalType = z.string().optional();
const flag = z.literal(true).optional();
const named = { name: z.string(), aliases, logicalType };

const storedField = z.strictObject({
  name: z.string(),
  aliases,
  type: index,
  hasDefault: flag,
  defaultFault: z.enum(DEFAULT_FAULTS).optional(),
  hasRecordInDefault: flag,
});

const storedType = z.discriminatedUnion('type', [
  z.strictObject({ type: z.enum(PRIMITIVE_TYPES), logicalType }),
  z.strictObject({ type: z.literal('array'), items: index, logicalType }),
  z.strictObject({ type: z.literal('map'), values: index, logicalType }),
  z.strictObject({ type: z.literal('union'), branches: z.array(index) }),
  z.strictObject({ type: z.literal('record'), ...named, fields: z.array(storedField) }),
  z.strictObject({ type: z.literal('enum'), ...named, symbols: z.array(z.string()), default: z.string().optional() }),
  z.strictObject({ type: z.literal('fixed'), ...named, size: index }),
]);

/** Types refer to each other by their index in `types`. Only a record's fields may refer to a later entry. */
export const storedForm = z.strictObject({ format: z.literal(FORMATS), root: index, types: z.array(storedType) });

export type StoredField = z.infer<typeof storedField>;
export type StoredType = z.infer<typeof storedType>;
export type StoredForm = z.infer<typeof storedForm>;
