import type { Dice } from './dice.js';
import { LOGICAL_TYPES, PRIMITIVES, union, type Field, type Model, type Type } from './schema-model.js';

const KINDS = ['record', 'record', 'record', 'record', 'enum', 'enum', 'fixed'] as const;
export const SYMBOLS = ['A', 'B', 'C', 'D'];
export const FIELD_NAMES = ['a', 'b', 'c', 'd', 'e'];

/** Has shared and recursive types, defaults, logical types and, if it is awkward, two types of one simple name. */
export function randomModel(dice: Dice, namespace: string, isAwkward: boolean): Model {
  return KINDS.map((type, index) => ({
    type,
    name:
      isAwkward && (index === 3 || index === 5) && dice.oneIn(2)
        ? `${namespace}.other.T${index - 1}`
        : `${namespace}.T${index}`,
    aliases: [],
    fields: dice.several(index === 0 ? 2 : 1, 4, (position) => randomField(dice, FIELD_NAMES[position]!, index)),
    symbols: SYMBOLS.slice(0, 1 + dice.below(3)),
    hasDefaultSymbol: dice.oneIn(3),
    size: 1 + dice.below(3),
  }));
}

export function randomField(dice: Dice, name: string, owner: number): Field {
  const kind = dice.oneIn(2) ? ({ branch: 'first', isFilled: !dice.oneIn(3) } as const) : undefined;
  return { name, aliases: [], type: randomType(dice, owner + 1, 2), default: kind };
}

export function randomPrimitive(dice: Dice): string {
  return dice.pick(Object.keys(dice.oneIn(4) ? LOGICAL_TYPES : PRIMITIVES));
}

/** Earlier types appear only where a value can do without them, so that every type has finite values. */
export function randomType(dice: Dice, firstNamed: number, depth: number): Type {
  const roll = dice.below(depth > 0 ? 10 : 5);
  const inner = (): Type => randomType(dice, dice.oneIn(4) ? 0 : firstNamed, depth - 1);
  if (roll < 2) return randomPrimitive(dice);
  if (roll < 5) return firstNamed + dice.below(KINDS.length - firstNamed);
  if (roll === 5) return { items: inner() };
  if (roll === 6) return { values: inner() };
  return roll < 9 ? union(['null', inner()]) : union([randomPrimitive(dice), ...dice.several(1, 3, inner)]);
}
