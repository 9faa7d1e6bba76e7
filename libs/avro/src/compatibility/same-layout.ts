import { isNamed, simpleNameOf, type Schema } from '../schema.js';
import { renamingBy, type Renaming } from './renaming.js';
import { WorkBudget } from './work-budget.js';

/** Whether a newer schema has the older one's fields, in their order and with their types, so that a value keeps its bytes. */
export function isEncodedAlike(newer: Schema, older: Schema): boolean {
  return haveSameLayout(newer, older, renamingBy(newer), new WorkBudget());
}

/**
 * Whether two types are the same throughout, apart from namespaces, defaults and logical types. Java pairs the
 * branches of such unions by their position, and does not look them up by name.
 */
export function haveSameLayout(reader: Schema, writer: Schema, renaming: Renaming, budget: WorkBudget): boolean {
  const compared = new Map<Schema, Set<Schema>>();
  const queue: (readonly [Schema, Schema | undefined])[] = [[reader, writer]];
  for (const [read, written] of queue) {
    if (!written || !budget.spend(1)) return false;
    const partners = compared.get(read) ?? new Set();
    if (partners.has(written)) continue;
    compared.set(read, partners.add(written));
    const [readParts, writtenParts] = [partsOf(read), partsOf(written)];
    budget.spend(read.type === 'enum' ? read.symbols.length : readParts.length);
    if (readParts.length !== writtenParts.length || !haveSameHead(read, written, renaming)) return false;
    for (const [index, part] of readParts.entries()) queue.push([part, writtenParts[index]]);
  }
  return true;
}

function haveSameHead(reader: Schema, writer: Schema, renaming: Renaming): boolean {
  if (reader.type !== writer.type) return false;
  if (!isNamed(reader) || !isNamed(writer)) return true;
  if (renaming.namesOf(writer).some((name) => simpleNameOf(name) !== reader.simpleName)) return false;
  if (reader.type === 'enum' && writer.type === 'enum') return reader.symbols.join() === writer.symbols.join();
  if (reader.type === 'fixed' && writer.type === 'fixed') return reader.size === writer.size;
  if (reader.type !== 'record' || writer.type !== 'record') return false;
  return renaming.fieldNamesOf(writer).every((names) => reader.fields.every(({ name }, at) => name === names[at]));
}

function partsOf(schema: Schema): readonly Schema[] {
  if (schema.type === 'record') return schema.fields.map((field) => field.schema);
  if (schema.type === 'union') return schema.branches;
  if (schema.type === 'array') return [schema.items];
  return schema.type === 'map' ? [schema.values] : [];
}
