import type { Dice } from './dice.js';
import { FIELD_NAMES, randomField, randomModel, randomPrimitive, randomType, SYMBOLS } from './random-types.js';
import { LOGICAL_TYPES, toJson, union, type Field, type Model, type Named, type Type } from './schema-model.js';

/** Where a change is made. */
interface Place {
  dice: Dice;
  model: Model;
  named: Named;
  record: Named;
  field: Field;
  /** Of the record, in the model. */
  owner: number;
  /** A number that no other change of this pair has. */
  round: number;
}
type Change = (place: Place) => unknown;

const PROMOTIONS: Record<string, string> = { int: 'long', long: 'double', float: 'double', string: 'bytes' };
const namespaceOf = ({ name }: Named): string => name.slice(0, name.lastIndexOf('.'));
const moved = (named: Named, round: number): string => named.name.replace(/\.(\w+)$/, `.m${round}.$1`);
const renamed = (named: Named, round: number): string => `${namespaceOf(named)}.N${round}`;
const rename = (named: Named, name: string): unknown => Object.assign(named, { name, aliases: [named.name] });
const addField = ({ record, round }: Place, type: Type, kind?: Field['default']): unknown =>
  record.fields.push({ name: `f${round}`, aliases: [], type, default: kind });

/** What teams do to their schemas. */
const ORDINARY: Change[] = [
  ({ dice, record, round, owner }) => record.fields.push(randomField(dice, `f${round}`, owner)),
  (at) => addField(at, union(['null', randomType(at.dice, 0, 1)]), { branch: 'first', isFilled: false }),
  (at) => addField(at, randomType(at.dice, at.owner + 1, 2), { branch: 'first', isFilled: true }),
  ({ record, field }) => record.fields.length > 1 && record.fields.splice(record.fields.indexOf(field), 1),
  ({ named }) => [named.fields.reverse(), named.symbols.reverse()],
  ({ field, round }) => Object.assign(field, { name: `f${round}`, aliases: [field.name] }),
  ({ field }) => (field.type = union(['null', field.type])),
  ({ field }) => (field.default = { branch: 'first', isFilled: true }),
  ({ field }) => (field.type = (typeof field.type === 'string' && PROMOTIONS[field.type]) || field.type),
  ({ dice, field }) => (field.type = randomPrimitive(dice)),
  ({ dice, field }) => (field.type = union([field.type, randomType(dice, 0, 1)])),
  ({ field }) => Array.isArray(field.type) && field.type.reverse(),
  ({ dice, named }) => (named.symbols = [...new Set([...named.symbols, dice.pick(SYMBOLS)])]),
  ({ named }) => named.symbols.length > 1 && [named.symbols.pop(), (named.hasDefaultSymbol = true)],
  ({ named, round }) => rename(named, renamed(named, round)),
  ({ named, round }) => rename(named, moved(named, round)),
  ({ named, round }) => (named.name = moved(named, round)),
  ({ model, round }) => model.map((named) => (named.name = moved(named, round))),
];

/** What leads into the corners of a decoder. */
const AWKWARD: Change[] = [
  ({ dice, field }) => (field.aliases = [dice.pick(FIELD_NAMES)].filter((alias) => alias !== field.name)),
  ({ dice, record, field }) => {
    const other = dice.pick(record.fields);
    if (other === field) return;
    [field.name, other.name] = [other.name, field.name];
    [field.aliases, other.aliases] = [[other.name], dice.oneIn(2) ? [field.name] : []];
  },
  ({ dice, field, owner }) => (field.type = randomType(dice, owner + 1, 2)),
  ({ dice, field }) => (field.type = Array.isArray(field.type) ? dice.pick(field.type) : field.type),
  ({ dice, field }) => {
    const fitting = Object.keys(LOGICAL_TYPES).filter((name) => LOGICAL_TYPES[name] === field.type);
    if (fitting.length > 0) field.type = dice.pick(fitting);
  },
  (at) => {
    const type = union([randomType(at.dice, 0, 1), randomType(at.dice, 0, 1), 'null']);
    addField(at, at.dice.oneIn(2) ? type : type.reverse(), { branch: 'last', isFilled: at.dice.oneIn(2) });
  },
  ({ field }) => (field.type = union([field.type])),
  ({ dice, field }) => (field.type = union([dice.below(4), field.type, 'null'])),
  ({ dice, named }) => [(named.hasDefaultSymbol = !named.hasDefaultSymbol), (named.size = 1 + dice.below(3))],
  ({ named, round }) => (named.name = renamed(named, round)),
  ({ dice, model, named }) => {
    const other = dice.pick(model);
    if (other !== named) named.aliases.push(other.name);
  },
  ({ dice, model, named, round }) => {
    const other = dice.pick(model);
    const { name } = other;
    if (other === named) return;
    rename(other, renamed(other, round));
    rename(named, name);
  },
];

export interface PairOptions {
  /** Of all types. Pairs whose classes are compiled together need one each. */
  namespace: string;
  isAwkward: boolean;
}

/** Two JSON schemas that differ, two to four changes apart. In one pair of three, the reader is the older. */
export function randomPair(dice: Dice, options: PairOptions): { reader: unknown; writer: unknown } {
  const before = randomModel(dice, options.namespace, options.isAwkward);
  const after = structuredClone(before);
  const changes = 2 + dice.below(3);
  for (let round = 0; round < changes;) {
    const earlier = JSON.stringify(toJson(after));
    const draft = structuredClone(after);
    dice.pick(options.isAwkward && dice.oneIn(2) ? AWKWARD : ORDINARY)(randomPlace(dice, draft, round));
    if (JSON.stringify(toJson(draft)) === earlier || !hasFiniteValues(draft)) continue;
    after.splice(0, after.length, ...draft);
    round++;
  }
  const [reader, writer] = dice.oneIn(3) ? [before, after] : [after, before];
  return { reader: toJson(reader), writer: toJson(writer) };
}

function randomPlace(dice: Dice, model: Model, round: number): Place {
  const record = dice.pick(model.filter(({ type }) => type === 'record'));
  const [named, field] = [dice.pick(model), dice.pick(record.fields)];
  return { dice, model, named, record, field, owner: model.indexOf(record), round };
}

function hasFiniteValues(model: Model): boolean {
  const leadsOn = (type: Type, owner: number): boolean =>
    Array.isArray(type) ? type.some((branch) => leadsOn(branch, owner)) : typeof type !== 'number' || type > owner;
  return model.every(
    (named, owner) => named.fields.every(({ type }) => leadsOn(type, owner)) || named.type !== 'record',
  );
}
