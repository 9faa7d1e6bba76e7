import { partialConversionOf } from '../conversions.js';
import type { Branch, DefaultFault, Field, RecordSchema, Schema } from '../schema.js';
import { fail, quote, type Position } from '../syntax/position.js';
import type { Properties, Value } from '../syntax/syntax-tree.js';

/** Trying the branches of nested unions can take exponential time; no real default comes near this. */
const MAX_STEPS = 2_000_000;

/** What a default relies on: the default of a field that it leaves out, or a fault, which nothing can make up for. */
export type Need = Field | DefaultFault;

export class DefaultMatcher {
  /** Of the fields seen so far. */
  readonly withRecordInDefault = new Set<Field>();
  private recordsMet = 0;
  private steps = 0;
  private needs: Need[] = [];
  private readonly symbolSets = new Map<readonly string[], ReadonlySet<string>>();

  constructor(private readonly defaults: ReadonlyMap<Field, Value>) {}

  needsOf(field: Field, value: Value): Set<Need> {
    this.needs = [];
    const recordsBefore = this.recordsMet;
    if (!this.fits(field.schema, value)) fail(value.at, `the default of ${quote(field.name)} does not fit its type`);
    if (this.recordsMet > recordsBefore) this.withRecordInDefault.add(field);
    return new Set(this.needs);
  }

  private fits(schema: Schema, value: Value): boolean {
    this.step(value.at);
    if ((value.kind === 'string' || value.kind === 'integer') && partialConversionOf(schema)?.(value.value) === false) {
      this.needs.push('unconvertible');
    }
    switch (schema.type) {
      case 'null':
      case 'boolean':
        return value.kind === schema.type;
      case 'int':
      case 'long':
        return value.kind === 'integer' && BigInt.asIntN(schema.type === 'int' ? 32 : 64, value.value) === value.value;
      case 'float':
      case 'double':
        return value.kind === 'integer' || value.kind === 'float';
      case 'string':
      case 'bytes':
      case 'fixed':
        return value.kind === 'string';
      case 'enum':
        if (value.kind === 'string' && !this.setOf(schema.symbols).has(value.value)) this.needs.push('unknown symbol');
        return value.kind === 'string';
      case 'array':
        return value.kind === 'array' && this.allFit(schema.items, value.items);
      case 'map':
        return value.kind === 'object' && this.allFit(schema.values, value.members.values());
      case 'record':
        return value.kind === 'object' && this.fitsRecord(schema, value.members, value.at);
      case 'union':
        return this.fitsAny(schema.branches, value);
    }
  }

  private allFit(schema: Schema, values: Iterable<Value>): boolean {
    for (const value of values) if (!this.fits(schema, value)) return false;
    return true;
  }

  private fitsRecord(record: RecordSchema, members: Properties, at: Position): boolean {
    this.recordsMet++;
    for (const field of record.fields) {
      const member = members.get(field.name);
      if (member ? !this.fits(field.schema, member) : !this.defaults.has(field)) return false;
      if (!member) this.needs.push(field);
      this.step(at);
    }
    return true;
  }

  private fitsAny(branches: readonly Branch[], value: Value): boolean {
    const needsBefore = this.needs.length;
    const chosen = branches.find((branch) => javaTries(branch, value));
    if (chosen && this.fits(chosen, value)) return true;
    const fitsAnother = branches.some((branch) => branch !== chosen && this.fits(branch, value));
    this.needs.length = needsBefore;
    this.needs.push('other branch');
    return fitsAnother;
  }

  private setOf(symbols: readonly string[]): ReadonlySet<string> {
    const set = this.symbolSets.get(symbols) ?? new Set(symbols);
    this.symbolSets.set(symbols, set);
    return set;
  }

  private step(at: Position): void {
    if (++this.steps > MAX_STEPS) fail(at, `checking the defaults takes more than the limit of ${MAX_STEPS} steps`);
  }
}

/** Java gives a union's default to the first branch that passes this test, and tries no second one. */
function javaTries({ type }: Branch, { kind }: Value): boolean {
  if (type === 'null' || type === 'boolean') return kind === type;
  if (type === 'string' || type === 'bytes' || type === 'fixed') return kind === 'string';
  if (type === 'record' || type === 'enum' || type === 'array' || type === 'map') return true;
  return kind === 'integer' || kind === 'float';
}
