import { isNamed, type Field, type NamedSchema, type RecordSchema, type Schema } from '../schema.js';
import type { Format, StoredField, StoredType } from './stored-form.js';

/** Numbers types in the order of first use. Equal unnamed types get one number, whether or not they are one object. */
export class TypeTable {
  /** The earliest format that holds the entries. */
  format: Format = 1;
  private readonly entries: StoredType[] = [];
  private readonly indexBySchema = new Map<Schema, number>();
  private readonly indexByText = new Map<string, number>();
  private readonly unfilled: { record: RecordSchema; fields: StoredField[] }[] = [];

  constructor(private readonly newest: Format) {}

  /** Does not enter records, so it recurses no deeper than one written type is nested. */
  indexOf(schema: Schema): number {
    const index = this.indexBySchema.get(schema) ?? this.add(schema);
    this.indexBySchema.set(schema, index);
    return index;
  }

  /** The entries of the types numbered so far and of all that they reach. Call it once. */
  complete(): StoredType[] {
    for (const { record, fields } of this.unfilled) {
      for (const field of record.fields) fields.push(this.storedField(field));
    }
    return this.entries;
  }

  private add(schema: Schema): number {
    if (isNamed(schema)) return this.entries.push(this.namedEntry(schema)) - 1;
    const entry = this.unnamedEntry(schema);
    const text = JSON.stringify(entry);
    const index = this.indexByText.get(text) ?? this.entries.push(entry) - 1;
    this.indexByText.set(text, index);
    return index;
  }

  private unnamedEntry(schema: Exclude<Schema, NamedSchema>): StoredType {
    switch (schema.type) {
      case 'union':
        return { type: 'union', branches: schema.branches.map((branch) => this.indexOf(branch)) };
      case 'array':
        return { type: 'array', items: this.indexOf(schema.items), logicalType: schema.logicalType };
      case 'map':
        return { type: 'map', values: this.indexOf(schema.values), logicalType: schema.logicalType };
      default:
        return { type: schema.type, logicalType: schema.logicalType };
    }
  }

  private namedEntry(schema: NamedSchema): StoredType {
    const head = { name: schema.fullName, aliases: storedAliases(schema.aliases), logicalType: schema.logicalType };
    switch (schema.type) {
      case 'fixed':
        return { type: 'fixed', ...head, size: schema.size };
      case 'enum':
        return { type: 'enum', ...head, symbols: [...schema.symbols], default: schema.defaultSymbol };
      case 'record': {
        const fields: StoredField[] = [];
        this.unfilled.push({ record: schema, fields });
        return { type: 'record', ...head, fields };
      }
    }
  }

  private storedField({ name, aliases, schema, hasDefault, defaultFault, hasRecordInDefault }: Field): StoredField {
    const type = this.indexOf(schema);
    const field = { name, aliases: storedAliases(aliases), type, hasDefault: hasDefault || undefined };
    if (this.newest === 1 || !(defaultFault ?? hasRecordInDefault)) return field;
    this.format = 2;
    return { ...field, defaultFault, hasRecordInDefault };
  }
}

function storedAliases(aliases: readonly string[]): string[] | undefined {
  return aliases.length > 0 ? aliases.toSorted() : undefined;
}
