import type { Dice } from './dice.js';

/** A number is the index of a named type in the model. */
type Type = string | number | { items: Type } | { values: Type } | Type[];
interface Field {
  name: string;
  aliases: string[];
  type: Type;
  hasDefault: boolean;
}
interface Named {
  type: 'record' | 'enum' | 'fixed';
  name: string;
  aliases: string[];
  fields: Field[];
  symbols: string[];
  hasDefault: boolean;
  size: number;
}
type Model = Named[];

const PRIMITIVES = ['null', 'boolean', 'int', 'long', 'float', 'double', 'bytes', 'string'];
const KINDS = ['record', 'record', 'record', 'record', 'enum', 'enum', 'fixed'] as const;
const SYMBOLS = ['A', 'B', 'C', 'D'];
const FIELD_NAMES = ['a', 'b', 'c', 'd', 'e'];

/** Two JSON schemas a few edits apart, with shared and recursive types, aliases, defaults and unions of namesakes. */
export function randomPair(dice: Dice): { reader: unknown; writer: unknown } {
  const before: Model = KINDS.map((type, index) => ({
    type,
    name: index === 3 && dice.oneIn(2) ? 'other.T2' : `ns.T${index}`,
    aliases: [],
    fields: dice.several(1, 4, (position) => randomField(dice, FIELD_NAMES[position] ?? 'z', index)),
    symbols: SYMBOLS.slice(0, 1 + dice.below(3)),
    hasDefault: dice.oneIn(3),
    size: 1 + dice.below(3),
  }));
  const after = structuredClone(before);
  dice.several(1, 5, (round) => edit(dice, after, round));
  const [reader, writer] = dice.oneIn(3) ? [before, after] : [after, before];
  return { reader: toJson(0, reader, new Set()), writer: toJson(0, writer, new Set()) };
}

function randomField(dice: Dice, name: string, owner: number): Field {
  return { name, aliases: [], type: randomType(dice, owner + 1, 2), hasDefault: dice.oneIn(2) };
}

/** Earlier types appear only where a value can do without them, so that every type has finite values. */
function randomType(dice: Dice, firstNamed: number, depth: number): Type {
  const roll = dice.below(depth > 0 ? 9 : 5);
  if (roll < 2) return dice.pick(PRIMITIVES);
  if (roll < 5) return firstNamed + dice.below(KINDS.length - firstNamed);
  if (roll === 5) return { items: randomType(dice, 0, depth - 1) };
  if (roll === 6) return { values: randomType(dice, 0, depth - 1) };
  return union([dice.pick(PRIMITIVES), ...dice.several(1, 3, () => randomType(dice, 0, depth - 1))]);
}

function union(types: Type[]): Type[] {
  const keyOf = (type: Type): unknown => (typeof type === 'object' ? Object.keys(type)[0] : type);
  return [...new Map(types.flat().map((type) => [keyOf(type), type])).values()];
}

function edit(dice: Dice, model: Model, round: number): void {
  const named = dice.pick([...model.slice(0, 1), ...model.slice(0, 2), ...model]);
  const owner = model.indexOf(named);
  const field = dice.pick(named.fields);
  const freeName =
    [...FIELD_NAMES, `f${round}`].find((name) => named.fields.every((other) => other.name !== name)) ?? '';
  const rename = (name: string): void => {
    if (dice.oneIn(2)) named.aliases.push(named.name);
    named.name = name;
  };
  dice.pick<() => unknown>([
    () => named.fields.push(randomField(dice, freeName, owner)),
    () => named.fields.length > 1 && named.fields.splice(named.fields.indexOf(field), 1),
    () => [named.fields.reverse(), named.symbols.reverse()],
    () => Object.assign(field, { name: freeName, aliases: [field.name] }),
    () => (field.aliases = [dice.pick(FIELD_NAMES)].filter((alias) => alias !== field.name)),
    () => (field.type = dice.pick(PRIMITIVES)),
    () => (field.type = randomType(dice, owner + 1, 2)),
    () => (field.type = union([dice.pick(PRIMITIVES), field.type, randomType(dice, 0, 1)])),
    () => (named.symbols = [...new Set([...named.symbols, dice.pick(SYMBOLS)])]),
    () => [(named.hasDefault = !named.hasDefault), (named.size = 1 + dice.below(3))],
    () => rename(`ns.Renamed${round}`),
    () => rename(`moved${round}.${named.name.split('.')[1]}`),
  ])();
}

function toJson(type: Type, model: Model, declared: Set<number>): unknown {
  if (typeof type === 'string') return type;
  if (Array.isArray(type)) return type.map((branch) => toJson(branch, model, declared));
  if (typeof type === 'object') {
    return 'items' in type
      ? { type: 'array', items: toJson(type.items, model, declared) }
      : { type: 'map', values: toJson(type.values, model, declared) };
  }
  const named = namedAt(type, model);
  if (declared.has(type)) return named.name;
  declared.add(type);
  const head = { type: named.type, name: named.name, aliases: named.aliases };
  if (named.type === 'fixed') return { ...head, size: named.size };
  if (named.type === 'enum') return { ...head, symbols: named.symbols, default: named.hasDefault ? 'A' : undefined };
  const fields = named.fields.map(({ name, aliases, type, hasDefault }) => ({
    name,
    aliases,
    type: toJson(type, model, declared),
    default: hasDefault ? defaultOf(type, model) : undefined,
  }));
  return { ...head, fields };
}

/** Records get none: avsc cannot check a default against a record that it is still reading. */
function defaultOf(type: Type, model: Model): unknown {
  if (Array.isArray(type)) return defaultOf(type[0] ?? 'null', model);
  if (typeof type === 'object') return 'items' in type ? [] : {};
  if (typeof type === 'string') {
    return (
      new Map<string, unknown>(Object.entries({ boolean: true, bytes: '', string: '' })).get(type) ??
      (type === 'null' ? null : 1)
    );
  }
  const named = namedAt(type, model);
  return { record: undefined, enum: 'A', fixed: 'x'.repeat(named.size) }[named.type];
}

function namedAt(index: number, model: Model): Named {
  const named = model[index];
  if (!named) throw new Error(`There is no type ${index}`);
  return named;
}
