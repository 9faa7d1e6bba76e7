import type { Field, RecordSchema } from '../schema.js';
import { describeList } from './describe.js';
import { ambiguousField, missingField, movedWithFieldAlias, type Fault } from './faults.js';
import { rivalOf, sourcesOf } from './matching.js';
import type { Renaming } from './renaming.js';

export interface FieldSource {
  /** The writer's field whose type must be readable. */
  readonly source?: Field;
  readonly fault?: Fault;
}

/** Where a reader's field gets its value, both by the specification and in Java's decoder. */
export function findSource(field: Field, reader: RecordSchema, writer: RecordSchema, renaming: Renaming): FieldSource {
  const sources = sourcesOf(field, writer);
  const [source] = sources;
  if (sources.length > 1) {
    const names = describeList(sources, ({ name }) => name);
    return { fault: ambiguousField(`the field ${field.name} matches several of the writer's fields (${names})`) };
  }
  if (!source && !field.hasDefault) return { fault: missingField(field) };
  if (!renaming.renames) return { source };
  const rival = source && rivalOf(field, source, reader);
  if (rival) {
    const cause = `the fields ${field.name} and ${rival.name} both lay claim to the writer's field ${source.name}`;
    return { source, fault: ambiguousField(cause) };
  }
  const inJava = renaming.sourcesOf(field.name, writer);
  const stray = inJava.find((other) => other && other !== source);
  if (stray) {
    return { source, fault: ambiguousField(`Java's renaming fills ${field.name} from the field ${stray.name}`) };
  }
  const isLost = inJava.includes(undefined) && !field.hasDefault;
  return { source, fault: isLost ? movedWithFieldAlias(field, reader, writer) : undefined };
}
