import type { RecordSchema, Schema, UnionSchema } from '../schema.js';
import { pathText } from './field-path.js';
import type { Pair } from './findings.js';
import type { Incompatibility } from './incompatibility.js';

/** The release of Apache Avro that has the defect below. */
export const DEFECTIVE_AVRO_VERSION = '1.12.2';

const FIXED_WIDTHS: Partial<Record<Schema['type'], number>> = { null: 0, float: 4, double: 8 };

/** What that release expects of a value at least. It counts a union's index, and nothing of its branches. */
const expectedBytes = leastBytes(() => 1);
/** No value is written with fewer. */
const writtenBytes = leastBytes(
  ({ branches }) => 1 + branches.reduce((least, branch) => Math.min(least, expectedBytes(branch)), Infinity),
);

/**
 * Before it reads an array or a map, Apache Avro 1.12.2 checks that the rest of the message is long enough for that many
 * items. It measures the reader's item instead of the writer's, and so refuses valid data if the reader's is larger.
 */
export function defectIn({ reader, writer, path }: Pair): Incompatibility | undefined {
  const [expected, written] = [expectedBytes(reader), writtenBytes(writer)];
  if (expected <= written) return undefined;
  const location = pathText(path);
  return {
    incompatibilityType: 'DECODER_DEFECT',
    message: `At ${location}, Apache Avro ${DEFECTIVE_AVRO_VERSION} may refuse valid data: it expects at least ${expected} byte(s) of each item, as the reader's type has, and the writer's may have ${written}. Read with another release of Avro, or keep the reader's item as small as the writer's.`,
    location,
  };
}

function leastBytes(ofUnion: (union: UnionSchema) => number): (schema: Schema) => number {
  const ofRecords = new WeakMap<RecordSchema, number>();

  function sizeOf(schema: Schema): number {
    if (schema.type === 'union') return ofUnion(schema);
    if (schema.type === 'record') return ofRecords.get(schema) ?? measure(schema);
    return schema.type === 'fixed' ? schema.size : (FIXED_WIDTHS[schema.type] ?? 1);
  }

  /** Innermost records first, without recursion, since a chain of records may be longer than the stack. */
  function measure(root: RecordSchema): number {
    const open = [{ record: root, next: 0, sum: 0 }];
    // A record that holds itself adds nothing the second time.
    ofRecords.set(root, 0);
    for (let top = open.at(-1); top; top = open.at(-1)) {
      const part = top.record.fields[top.next]?.schema;
      if (!part) {
        ofRecords.set(top.record, top.sum);
        open.pop();
      } else if (part.type === 'record' && !ofRecords.has(part)) {
        ofRecords.set(part, 0);
        open.push({ record: part, next: 0, sum: 0 });
      } else {
        top.sum += sizeOf(part);
        top.next++;
      }
    }
    return sizeOf(root);
  }
  return sizeOf;
}
