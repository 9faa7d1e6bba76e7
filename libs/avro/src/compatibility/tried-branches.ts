import type { Field, RecordSchema, Schema, UnionSchema } from '../schema.js';
import { memoize } from './memoize.js';
import type { Renaming } from './renaming.js';
import { typesIn } from './walk.js';
import type { WorkBudget } from './work-budget.js';

/** An empty array throws only when a value is read. */
const throwsAtOnce = ({ defaultFault }: Field): boolean => defaultFault !== undefined && defaultFault !== 'empty array';

const faultyDefaultsIn = memoize((reader: Schema) =>
  [...typesIn(reader).keys()].flatMap((schema) => (schema.type === 'record' ? schema.fields.filter(throwsAtOnce) : [])),
);

/**
 * To find a record's branch, Java matches it against each record of the union until it meets the same full name.
 * A match evaluates the defaults that it needs, so a faulty one throws although its branch would not be chosen.
 */
export class TriedBranches {
  private readonly tried = new Map<Schema, Set<Schema>>();

  constructor(
    private readonly root: Schema,
    private readonly renaming: Renaming,
    private readonly budget: WorkBudget,
  ) {}

  /** The field whose default throws. */
  faultyDefault(reader: UnionSchema, writer: RecordSchema, chosen: Schema): Field | undefined {
    if (faultyDefaultsIn(this.root).length === 0) return undefined;
    const others = this.triedFor(reader, writer).filter((branch) => branch !== chosen);
    this.tried.clear();
    const queue = others.map((branch): [Schema, Schema] => [branch, writer]);
    for (const [read, written] of queue) {
      if (!this.budget.spend(1) || !this.isNew(read, written)) continue;
      if (written.type === 'union') {
        for (const branch of written.branches) queue.push([read, branch]);
      } else if (read.type === 'union') {
        for (const branch of this.triedFor(read, written)) queue.push([branch, written]);
      } else if (read.type === 'array' && written.type === 'array') {
        queue.push([read.items, written.items]);
      } else if (read.type === 'map' && written.type === 'map') {
        queue.push([read.values, written.values]);
      } else if (read.type === 'record' && written.type === 'record') {
        const faulty = this.matchFields(read, written, queue);
        if (faulty) return faulty;
      }
    }
    return undefined;
  }

  private matchFields(reader: RecordSchema, writer: RecordSchema, queue: [Schema, Schema][]): Field | undefined {
    this.budget.spendOn(reader, writer);
    const missing = reader.fields.filter((field) => {
      const sources = this.renaming.sourcesOf(field.name, writer);
      for (const source of sources) if (source) queue.push([field.schema, source.schema]);
      return sources.includes(undefined);
    });
    // Java gives the branch up at the first missing field that has no default.
    const last = missing.find((field) => throwsAtOnce(field) || !(field.hasDefault || field.defaultFault));
    return last && throwsAtOnce(last) ? last : undefined;
  }

  private triedFor({ branches }: UnionSchema, writer: Schema): Schema[] {
    this.budget.spend(branches.length);
    const alike = branches.filter(({ type }) => type === writer.type);
    if (writer.type !== 'record') return alike;
    const ends = this.renaming
      .namesOf(writer)
      .map((name) => alike.findIndex((branch) => branch.type === 'record' && branch.fullName === name) + 1);
    return ends.includes(0) ? alike : alike.slice(0, Math.max(...ends));
  }

  private isNew(reader: Schema, writer: Schema): boolean {
    const writers = this.tried.get(reader) ?? new Set();
    this.tried.set(reader, writers);
    return writers.size < writers.add(writer).size;
  }
}
