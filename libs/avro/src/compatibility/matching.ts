import {
  isPrimitiveType,
  type Branch,
  type EnumSchema,
  type Field,
  type NamedSchema,
  type RecordSchema,
  type Schema,
  type UnionSchema,
} from '../schema.js';
import { memoize } from './memoize.js';

const fieldsByName = memoize((record: RecordSchema) => new Map(record.fields.map((field) => [field.name, field])));
const symbolsOf = memoize((schema: EnumSchema) => new Set(schema.symbols));

/** The field that a decoder renames each aliased writer field to: the last with that alias. */
export const fieldsByAlias = memoize(
  (record: RecordSchema) => new Map(record.fields.flatMap((field) => field.aliases.map((alias) => [alias, field]))),
);

export function canPromote(writer: Branch['type'], reader: Branch['type']): boolean {
  switch (writer) {
    case 'int':
      return reader === 'long' || reader === 'float' || reader === 'double';
    case 'long':
      return reader === 'float' || reader === 'double';
    case 'float':
      return reader === 'double';
    case 'string':
      return reader === 'bytes';
    case 'bytes':
      return reader === 'string';
    default:
      return false;
  }
}

/** Leaves out a union with a branch that cannot be read anyway, which is the fault to report. */
export function convertsTwice(reader: Schema, writer: UnionSchema): boolean {
  if (reader.type === 'union' || reader.logicalType === undefined) return false;
  return writer.branches.every(({ type }) => type === reader.type || canPromote(type, reader.type));
}

/** The same primitive, or the same union of primitives. Most fields are, and need no further look. */
export function isSamePlainType(reader: Schema, writer: Schema | undefined): boolean {
  if (reader.type !== 'union') {
    return reader.type === writer?.type && reader.logicalType === writer.logicalType && isPrimitiveType(reader.type);
  }
  if (writer?.type !== 'union' || reader.branches.length !== writer.branches.length) return false;
  return reader.branches.every((branch, index) => isSamePlainType(branch, writer.branches[index]));
}

export function namesMatch(reader: NamedSchema, writer: NamedSchema): boolean {
  return reader.simpleName === writer.simpleName || reader.aliases.includes(writer.fullName);
}

export function missingSymbols(reader: EnumSchema, writer: EnumSchema): string[] {
  if (reader.defaultSymbol !== undefined) return [];
  const known = symbolsOf(reader);
  return writer.symbols.filter((symbol) => !known.has(symbol));
}

/** The writer's fields that a reader's field matches by name or alias. More than one is ambiguous. */
export function sourcesOf(field: Field, writer: RecordSchema): Field[] {
  const byName = fieldsByName(writer);
  const direct = byName.get(field.name);
  const sources = direct ? [direct] : [];
  for (const alias of field.aliases) {
    const source = byName.get(alias);
    if (source && source !== direct) sources.push(source);
  }
  return sources;
}

/**
 * Another field of the reader whose alias takes this field's value away. A default makes up for a source that is
 * renamed directly. It does not for a chain of aliases, which Java's decoder can follow one step too far.
 */
export function rivalOf(field: Field, source: Field, reader: RecordSchema): Field | undefined {
  const claimants = fieldsByAlias(reader);
  const direct = field.hasDefault ? undefined : claimants.get(source.name);
  if (direct && direct !== field) return direct;
  const chained = source.name === field.name ? undefined : claimants.get(field.name);
  return chained === field ? undefined : chained;
}
