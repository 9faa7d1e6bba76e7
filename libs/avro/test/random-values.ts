import avsc, { type Type } from 'avsc';
import type { Dice } from './dice.js';

const { types } = avsc;

/** A value for an avsc type with wrapped unions. At depth 0 it takes the shortest way out of recursive types. */
export function randomValue(type: Type, dice: Dice, depth = 4): unknown {
  const inner = (innerType: Type): unknown => randomValue(innerType, dice, depth - 1);
  const maxItems = depth > 0 ? 2 : 0;
  if (type instanceof types.RecordType) {
    return Object.fromEntries(type.fields.map((field) => [field.name, inner(field.type)]));
  }
  if (type instanceof types.WrappedUnionType) {
    const branch = dice.pick(depth > 0 ? type.types : type.types.slice(0, 1));
    return branch.typeName === 'null' ? null : { [branch.branchName ?? '']: inner(branch) };
  }
  if (type instanceof types.ArrayType) return dice.several(0, maxItems, () => inner(type.itemsType));
  if (type instanceof types.MapType) {
    return Object.fromEntries(dice.several(0, maxItems, (index) => [`key${index}`, inner(type.valuesType)]));
  }
  if (type instanceof types.EnumType) return dice.pick(type.symbols);
  if (type instanceof types.FixedType) return Buffer.alloc(type.size, dice.below(256));
  return {
    null: null,
    boolean: dice.oneIn(2),
    int: dice.below(2 ** 31) - 2 ** 30,
    long: dice.below(2 ** 40),
    float: dice.below(1000) / 8,
    double: dice.below(1000) / 7,
    bytes: Buffer.alloc(dice.below(4), dice.below(256)),
    string: 'é'.repeat(dice.below(4)),
  }[type.typeName];
}
