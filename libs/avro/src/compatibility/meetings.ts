import type { NamedSchema } from '../schema.js';
import type { FieldPath } from './field-path.js';
import type { Pair } from './findings.js';

/** Missing a longer cycle only reports its faults a second time. */
const LONGEST_CYCLE_SOUGHT = 64;

interface Meeting {
  outsideUnion?: Pair;
  insideUnion?: Pair;
}

/**
 * The pairs of named types compared so far. A fault has another incompatibility type inside a union, so a pair is
 * compared once outside and once inside, unless it got inside only by recurring in itself.
 */
export class Meetings {
  private readonly byReader = new Map<NamedSchema, Map<NamedSchema, Meeting>>();

  /** Also notes the meeting. */
  isNew(reader: NamedSchema, writer: NamedSchema, pair: Pair): boolean {
    const meeting = this.meetingOf(reader, writer);
    if (!pair.inUnion) return (meeting.outsideUnion ??= pair) === pair;
    if (meeting.outsideUnion && liesBelow(pair.path, meeting.outsideUnion.path)) return false;
    return (meeting.insideUnion ??= pair) === pair;
  }

  private meetingOf(reader: NamedSchema, writer: NamedSchema): Meeting {
    const byWriter = this.byReader.get(reader) ?? new Map<NamedSchema, Meeting>();
    const meeting = byWriter.get(writer) ?? {};
    this.byReader.set(reader, byWriter.set(writer, meeting));
    return meeting;
  }
}

function liesBelow(path: FieldPath, ancestor: FieldPath): boolean {
  for (let node = path, steps = 0; node && steps < LONGEST_CYCLE_SOUGHT; node = node.parent, steps++) {
    if (node.parent === ancestor) return true;
  }
  return false;
}
