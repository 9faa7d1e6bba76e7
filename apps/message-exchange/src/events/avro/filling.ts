import { branchesOf, type Branch, type Field, type RecordSchema, type Schema } from '@waypost/avro';
import type { Offer, RecordOffer } from './event-fields.js';

/** Gives a value as avsc takes it: a union's is wrapped in its branch's name, and undefined stands for the default. */
type Fill<Row> = (row: Row) => unknown;

/** The schema needs something that the event lacks. */
export class Misfit extends Error {}

/** Matches a schema to an event's fields by name. If it does not throw, every event can be encoded. */
export function fillRecord<Row>(schema: RecordSchema, offer: RecordOffer<Row>, path = ''): Fill<Row> {
  const fills = schema.fields.map(
    (field) => [field.name, fillField(field, offer.fields.get(field.name), path + field.name)] as const,
  );
  return (row) => Object.fromEntries(fills.map(([name, fill]) => [name, fill(row)]));
}

function fillField<Row>({ schema, hasDefault }: Field, offer: Offer<Row> | undefined, path: string): Fill<Row> {
  const isNullable = branchesOf(schema).some(({ type }) => type === 'null');
  if ((!offer || offer.kind === 'optional text') && !isNullable && !hasDefault) {
    const lack = offer ? 'some events lack' : 'the event lacks';
    throw new Misfit(`needs the field ${path}, which ${lack}. Give it a default, or let it be null.`);
  }
  if (!offer) return () => (hasDefault ? undefined : null);
  const fill = fillSchema(schema, offer, path);
  if (offer.kind !== 'optional text') return fill;
  return (row) => (offer.of(row) !== null ? fill(row) : isNullable ? null : undefined);
}

function fillSchema<Row>(schema: Schema, offer: Offer<Row>, path: string): Fill<Row> {
  for (const branch of branchesOf(schema)) {
    const fill = fillBranch(branch, offer, path);
    const name = 'fullName' in branch ? branch.fullName : branch.type;
    if (fill) return schema.type === 'union' ? (row) => ({ [name]: fill(row) }) : fill;
  }
  throw new Misfit(`has a type for the field ${path} that cannot hold the event's ${offer.kind}.`);
}

/** Generated classes convert a value with a logical type, so that type must be true of every value. */
function fillBranch<Row>(branch: Branch, offer: Offer<Row>, path: string): Fill<Row> | undefined {
  const { type, logicalType } = branch;
  if (offer.kind === 'record') return branch.type === 'record' ? fillRecord(branch, offer, `${path}.`) : undefined;
  if (offer.kind === 'time') {
    const perMillisecond = UNITS_PER_MILLISECOND.get(logicalType);
    return type === 'long' && perMillisecond ? (row) => offer.of(row).getTime() * perMillisecond : undefined;
  }
  if (offer.kind === 'symbol' && branch.type === 'enum') {
    const missing = offer.symbols.filter((symbol) => !branch.symbols.includes(symbol));
    if (missing.length > 0) throw new Misfit(`lacks ${missing.join(' and ')} among the symbols of the field ${path}.`);
    return offer.of;
  }
  const isTrueOfAll = logicalType === undefined || (logicalType === 'uuid' && offer.kind === 'UUID');
  return type === 'string' && isTrueOfAll ? offer.of : undefined;
}

const UNITS_PER_MILLISECOND = new Map([
  [undefined, 1],
  ['timestamp-millis', 1],
  ['timestamp-micros', 1000],
]);
