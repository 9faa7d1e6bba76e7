/** A number is the index of a named type in the model. A string is a key of `PRIMITIVES` or `LOGICAL_TYPES`. */
export type Type = string | number | { items: Type } | { values: Type } | Type[];
export interface Field {
  name: string;
  aliases: string[];
  type: Type;
  /** Which branch of a union the default is of, and whether it has content. */
  default?: { branch: 'first' | 'last'; isFilled: boolean };
}
export interface Named {
  type: 'record' | 'enum' | 'fixed';
  name: string;
  aliases: string[];
  fields: Field[];
  symbols: string[];
  hasDefaultSymbol: boolean;
  size: number;
}
/** The first type is the root. */
export type Model = Named[];

/** With an empty and a filled default each. */
export const PRIMITIVES: Record<string, [unknown, unknown]> = {
  null: [null, null],
  boolean: [false, true],
  int: [0, 7],
  long: [0, 7],
  float: [0, 1.5],
  double: [0, 1.5],
  bytes: ['', 'x'],
  string: ['', '123e4567-e89b-12d3-a456-426614174000'],
};
/** With the type that each annotates. */
export const LOGICAL_TYPES: Record<string, string> = {
  uuid: 'string',
  date: 'int',
  'time-millis': 'int',
  'time-micros': 'long',
  'timestamp-millis': 'long',
  'local-timestamp-micros': 'long',
  decimal: 'bytes',
};

export function union(types: Type[]): Type[] {
  const keyOf = (type: Type): unknown =>
    typeof type === 'object' ? Object.keys(type)[0] : (LOGICAL_TYPES[type] ?? type);
  return [...new Map(types.flat().map((type) => [keyOf(type), type])).values()];
}

export function toJson(model: Model, type: Type = 0, declared = new Set<number>()): unknown {
  const inner = (innerType: Type): unknown => toJson(model, innerType, declared);
  if (typeof type === 'string') {
    const parameters = type === 'decimal' ? { precision: 9, scale: 2 } : {};
    return type in PRIMITIVES ? type : { type: LOGICAL_TYPES[type], logicalType: type, ...parameters };
  }
  if (Array.isArray(type)) return type.map(inner);
  if (typeof type === 'object') {
    return 'items' in type ? { type: 'array', items: inner(type.items) } : { type: 'map', values: inner(type.values) };
  }
  const named = model[type]!;
  if (declared.has(type)) return named.name;
  declared.add(type);
  const head = { type: named.type, name: named.name, aliases: named.aliases };
  if (named.type === 'fixed') return { ...head, size: named.size };
  if (named.type === 'enum') {
    return { ...head, symbols: named.symbols, default: named.hasDefaultSymbol ? named.symbols[0] : undefined };
  }
  const fields = named.fields.map((field) => ({
    name: field.name,
    aliases: field.aliases,
    type: inner(field.type),
    default: field.default && defaultOf(model, field.type, field.default, type),
  }));
  return { ...head, fields };
}

/** Undefined where the value would need a record that may enclose the field: no parser accepts that. */
function defaultOf(model: Model, type: Type, kind: NonNullable<Field['default']>, owner: number): unknown {
  if (typeof type === 'string') return PRIMITIVES[LOGICAL_TYPES[type] ?? type]![Number(kind.isFilled)];
  if (Array.isArray(type)) return defaultOf(model, type.at(kind.branch === 'first' ? 0 : -1)!, kind, owner);
  if (typeof type === 'object') {
    const element = kind.isFilled ? defaultOf(model, Object.values(type)[0]!, kind, owner) : undefined;
    if ('items' in type) return element === undefined ? [] : [element];
    return element === undefined ? {} : { key: element };
  }
  const named = model[type]!;
  if (named.type !== 'record') return named.type === 'enum' ? named.symbols[0] : 'x'.repeat(named.size);
  if (type <= owner || !kind.isFilled) return undefined;
  const members = named.fields.map((field) => [field.name, defaultOf(model, field.type, kind, type)]);
  return members.some(([, value]) => value === undefined) ? undefined : Object.fromEntries(members);
}
