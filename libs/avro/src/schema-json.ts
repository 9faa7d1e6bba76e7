import { JAVA_CLASS } from './conversions.js';
import { branchesOf, isNamed, type Branch, type Field, type NamedSchema, type Schema } from './schema.js';
import { Scanner } from './syntax/scanner.js';
import type { Value } from './syntax/syntax-tree.js';
import { parseValue } from './syntax/values.js';

type Json = string | Json[] | Record<string, unknown>;

/**
 * A schema as an .avsc file holds it, with all that decoding depends on. Doc comments and other properties are lost.
 * A long's default that a number cannot hold exactly is a bigint, so `jsonText` must write the result.
 */
export function toSchemaJson(schema: Schema, declared = new Set<NamedSchema>()): Json {
  if (schema.type === 'union') return schema.branches.map((branch) => toSchemaJson(branch, declared));
  if (isNamed(schema) && declared.has(schema)) return schema.fullName;
  const properties = { ...structureOf(schema, declared), ...annotationOf(schema) };
  return Object.keys(properties).length === 0 ? schema.type : { type: schema.type, ...properties };
}

function structureOf(schema: Branch, declared: Set<NamedSchema>): object {
  if (schema.type === 'array') return { items: toSchemaJson(schema.items, declared) };
  if (schema.type === 'map') return { values: toSchemaJson(schema.values, declared) };
  if (!isNamed(schema)) return {};
  declared.add(schema);
  const namespace = schema.fullName.slice(0, -schema.simpleName.length - 1);
  const names = { name: schema.simpleName, namespace, ...aliasesOf(schema) };
  if (schema.type === 'fixed') return { ...names, size: schema.size };
  if (schema.type === 'record') return { ...names, fields: schema.fields.map((field) => fieldJson(field, declared)) };
  return { ...names, symbols: schema.symbols, ...(schema.defaultSymbol && { default: schema.defaultSymbol }) };
}

function fieldJson(field: Field, declared: Set<NamedSchema>): object {
  const { name, schema, hasDefault, defaultText } = field;
  const fallback = hasDefault &&
    defaultText !== undefined && {
      default: plainOf(parseValue(new Scanner({ path: name, text: defaultText }, Infinity), 'idl'), schema),
    };
  return { name, type: toSchemaJson(schema, declared), ...fallback, ...aliasesOf(field) };
}

function plainOf(value: Value, schema?: Schema): unknown {
  const branches = schema ? branchesOf(schema) : [];
  const inner = (key?: string): Schema | undefined =>
    branches.map((branch) => (key === undefined ? itemsOf(branch) : memberOf(branch, key))).find(Boolean);
  if (value.kind === 'null') return null;
  if (value.kind === 'array') return value.items.map((item) => plainOf(item, inner()));
  if (value.kind === 'object')
    return Object.fromEntries([...value.members].map(([key, member]) => [key, plainOf(member, inner(key))]));
  if (value.kind !== 'integer') return value.value;
  const needsAllDigits =
    !Number.isSafeInteger(Number(value.value)) && branches.some((branch) => branch.type === 'long');
  return needsAllDigits ? value.value : Number(value.value);
}

const itemsOf = (schema: Branch): Schema | undefined => (schema.type === 'array' ? schema.items : undefined);

function memberOf(schema: Branch, key: string): Schema | undefined {
  if (schema.type === 'map') return schema.values;
  return schema.type === 'record' ? schema.fields.find(({ name }) => name === key)?.schema : undefined;
}

/** As Apache Avro writes JSON: a long with all its digits, and NaN and the infinities in quotes. */
export function jsonText(value: unknown): string {
  if (typeof value === 'bigint') return String(value);
  if (typeof value === 'number' && !Number.isFinite(value)) return `"${value}"`;
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map(jsonText).join()}]`;
  return `{${Object.entries(value)
    .map(([key, member]) => `${JSON.stringify(key)}:${jsonText(member)}`)
    .join()}}`;
}

function aliasesOf({ aliases }: Field | NamedSchema): object {
  return aliases.length > 0 ? { aliases } : {};
}

function annotationOf({ type, logicalType }: Branch): object {
  if (logicalType === undefined) return {};
  if (logicalType.startsWith(JAVA_CLASS))
    return { [type === 'map' ? 'java-key-class' : 'java-class']: logicalType.slice(JAVA_CLASS.length) };
  const [, precision, scale] = /^decimal\((\d+),(\d+)\)$/.exec(logicalType) ?? [];
  return precision ? { logicalType: 'decimal', precision: Number(precision), scale: Number(scale) } : { logicalType };
}
