import { isNamed, type Field, type NamedSchema, type RecordSchema, type Schema } from '../schema.js';
import { fieldsByAlias } from './matching.js';
import { memoize } from './memoize.js';
import { typesIn } from './walk.js';

/** Something after the first renaming, and after the second. */
export type OnceAndTwice<T> = readonly [T, T];

/**
 * Before Java decodes, it rewrites the writer's whole schema with the reader's aliases. It then does so again, unless
 * the two have become equal in every property. Those are not all known here, so both outcomes must be readable.
 */
export class Renaming {
  private readonly claimants = new Map<string, NamedSchema[]>();
  private readonly records = new Map<string, RecordSchema>();
  /** False if the reader has no alias at all. */
  readonly renames: boolean;

  constructor(reader: Schema) {
    for (const schema of typesIn(reader).keys()) {
      if (!isNamed(schema)) continue;
      for (const alias of schema.aliases) this.claimants.set(alias, [...this.claimantsOf(alias).slice(0, 1), schema]);
      if (schema.type === 'record' && fieldsByAlias(schema).size > 0) this.records.set(schema.fullName, schema);
    }
    this.renames = this.claimants.size + this.records.size > 0;
  }

  /** Up to two of the reader's types that have this name as an alias. */
  claimantsOf(fullName: string): readonly NamedSchema[] {
    return this.claimants.get(fullName) ?? [];
  }

  namesOf({ fullName }: NamedSchema): OnceAndTwice<string> {
    const once = this.renamed(fullName);
    return [once, this.renamed(once)];
  }

  renamed(fullName: string): string {
    return this.claimantsOf(fullName)[0]?.fullName ?? fullName;
  }

  /** Field aliases are looked up by a record's full name, so they miss a record that moved without an alias. */
  recordWithFieldAliases(fullName: string): RecordSchema | undefined {
    return this.records.get(fullName);
  }

  /** The new names of a writer's fields, in their order. */
  readonly fieldNamesOf = memoize((writer: RecordSchema): OnceAndTwice<string[]> => {
    const reader = this.recordWithFieldAliases(this.renamed(writer.fullName));
    const renamed = (name: string): string => (reader && fieldsByAlias(reader).get(name)?.name) ?? name;
    const once = writer.fields.map(({ name }) => renamed(name));
    return [once, once.map(renamed)];
  });

  /** The writer's field from which Java fills a reader's field of this name. */
  sourcesOf(name: string, writer: RecordSchema): OnceAndTwice<Field | undefined> {
    const [once, twice] = this.fieldsByNewName(writer);
    return [once?.get(name), twice?.get(name)];
  }

  private readonly fieldsByNewName = memoize((writer: RecordSchema) =>
    this.fieldNamesOf(writer).map((names) => new Map(names.map((name, index) => [name, writer.fields[index]]))),
  );
}

export const renamingBy = memoize((reader: Schema) => new Renaming(reader));
