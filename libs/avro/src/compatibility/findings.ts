import type { Schema, UnionSchema } from '../schema.js';
import { describeType } from './describe.js';
import type { Fault } from './faults.js';
import { pathText, type FieldPath } from './field-path.js';
import type { Incompatibility, IncompatibilityType } from './incompatibility.js';

export const MAX_INCOMPATIBILITIES = 100;

/** Two types that meet at one place in a message. */
export interface Pair {
  readonly reader: Schema;
  readonly writer: Schema;
  readonly path: FieldPath;
  /** Whether the way here led through a union of the reader. */
  readonly inUnion: boolean;
  /** The union of which the writer is a branch. */
  readonly writerUnion?: UnionSchema;
}

/** Apache Avro does not find these, so it has no say in what they are called inside a union. */
const OWN_TYPES: ReadonlySet<IncompatibilityType> = new Set([
  'LOGICAL_TYPE_MISMATCH',
  'AMBIGUOUS_FIELD_ALIAS',
  'TOO_COMPLEX',
]);

export class Findings {
  readonly list: Incompatibility[] = [];

  isFull(): boolean {
    return this.list.length >= MAX_INCOMPATIBILITIES;
  }

  /** Apache Avro calls any fault inside a reader's union a missing branch. The message still gives the cause. */
  add({ reader, writer, path, inUnion }: Pair, { type, cause, repair }: Fault): void {
    if (this.isFull()) return;
    const location = pathText(path);
    const [read, written] = [describeType(reader), describeType(writer)];
    const sentence = `At ${location}, the reader's ${read} cannot read the writer's ${written}: ${cause}. ${repair}.`;
    const isLast = this.list.length === MAX_INCOMPATIBILITIES - 1;
    this.list.push({
      incompatibilityType: inUnion && !OWN_TYPES.has(type) ? 'MISSING_UNION_BRANCH' : type,
      message: isLast ? `${sentence} The list ends at ${MAX_INCOMPATIBILITIES} entries; there may be more.` : sentence,
      location,
    });
  }
}
