import type { Field, RecordSchema, Schema } from '../schema.js';
import { fail, quote, type Position } from '../syntax/position.js';
import type { Properties, Value } from '../syntax/syntax-tree.js';

/** Trying the branches of nested unions can take exponential time; no real default comes near this. */
const MAX_STEPS = 2_000_000;

/**
 * The fields whose defaults can be applied. A default that does not fit its type is an error. Two kinds pass Apache
 * Avro's parser and fail only when a reader needs them, so they count as no default: an unknown enum symbol, and a
 * record that leaves out a field whose own default cannot be applied or leads back to it.
 */
export function findUsableDefaults(defaults: ReadonlyMap<Field, Value>): Set<Field> {
  const matcher = new DefaultMatcher(defaults);
  const usable = new Set<Field>();
  const unmetCounts = new Map<Field, number>();
  const dependants = new Map<Need, Field[]>();
  for (const [field, value] of defaults) {
    const needs = matcher.needsOf(field, value);
    unmetCounts.set(field, needs.size);
    if (needs.size === 0) usable.add(field);
    for (const need of needs) {
      const waiting = dependants.get(need) ?? [];
      waiting.push(field);
      dependants.set(need, waiting);
    }
  }
  // Iterating a set also visits what is added meanwhile.
  for (const field of usable) {
    for (const dependant of dependants.get(field) ?? []) {
      const unmet = (unmetCounts.get(dependant) ?? 0) - 1;
      unmetCounts.set(dependant, unmet);
      if (unmet === 0) usable.add(dependant);
    }
  }
  return usable;
}

/** What a default relies on: the default of a field that it leaves out, or a symbol that does not exist. */
type Need = Field | 'unknown symbol';

class DefaultMatcher {
  private steps = 0;
  private needs: Need[] = [];
  private readonly symbolSets = new Map<readonly string[], ReadonlySet<string>>();

  constructor(private readonly defaults: ReadonlyMap<Field, Value>) {}

  needsOf(field: Field, value: Value): Set<Need> {
    this.needs = [];
    if (!this.fits(field.schema, value)) fail(value.at, `the default of ${quote(field.name)} does not fit its type`);
    return new Set(this.needs);
  }

  private fits(schema: Schema, value: Value): boolean {
    this.step(value.at);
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
    for (const field of record.fields) {
      const member = members.get(field.name);
      if (member ? !this.fits(field.schema, member) : !this.defaults.has(field)) return false;
      if (!member) this.needs.push(field);
      this.step(at);
    }
    return true;
  }

  private fitsAny(branches: readonly Schema[], value: Value): boolean {
    const needsBefore = this.needs.length;
    for (const branch of branches) {
      if (this.fits(branch, value)) return true;
      this.needs.length = needsBefore;
    }
    return false;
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
