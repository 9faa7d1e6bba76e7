import { z } from 'zod';
import { simpleNameOf, type Branch, type Field, type Named, type Schema } from '../schema.js';
import { storedForm, type StoredField, type StoredType } from './stored-form.js';

/** Reads what `serializeSchema` wrote. Anything else throws, so that a damaged text never yields a verdict. */
export function deserializeSchema(text: string): Schema {
  const parsed = storedForm.safeParse(JSON.parse(text));
  if (!parsed.success) refuse(z.prettifyError(parsed.error));
  const schemas: Schema[] = [];
  const unfilled = new Map<Field[], StoredField[]>();
  for (const entry of parsed.data.types) schemas.push(restore(entry, schemas, unfilled));
  for (const [fields, storedFields] of unfilled) {
    for (const { name, aliases = [], type, hasDefault = false, ...facts } of storedFields) {
      fields.push({ name, aliases, schema: schemaAt(schemas, type), hasDefault, ...facts });
    }
  }
  return schemaAt(schemas, parsed.data.root);
}

function restore(entry: StoredType, earlier: readonly Schema[], unfilled: Map<Field[], StoredField[]>): Schema {
  switch (entry.type) {
    case 'array':
      return { type: 'array', items: schemaAt(earlier, entry.items), logicalType: entry.logicalType };
    case 'map':
      return { type: 'map', values: schemaAt(earlier, entry.values), logicalType: entry.logicalType };
    case 'union':
      return { type: 'union', branches: entry.branches.map((index) => branchAt(earlier, index)) };
    case 'fixed':
      return { type: 'fixed', ...headOf(entry), size: entry.size };
    case 'enum':
      return { type: 'enum', ...headOf(entry), symbols: entry.symbols, defaultSymbol: entry.default };
    case 'record': {
      const fields: Field[] = [];
      unfilled.set(fields, entry.fields);
      return { type: 'record', ...headOf(entry), fields };
    }
    default:
      return { type: entry.type, logicalType: entry.logicalType };
  }
}

function headOf({ name, aliases = [], logicalType }: Extract<StoredType, { name: string }>): Named {
  return { fullName: name, simpleName: simpleNameOf(name), aliases, logicalType };
}

function schemaAt(schemas: readonly Schema[], index: number): Schema {
  return schemas[index] ?? refuse(`type ${index} is missing`);
}

function branchAt(schemas: readonly Schema[], index: number): Branch {
  const schema = schemaAt(schemas, index);
  return schema.type === 'union' ? refuse('a union holds a union') : schema;
}

function refuse(reason: string): never {
  throw new Error(`The text is not a stored schema: ${reason}`);
}
