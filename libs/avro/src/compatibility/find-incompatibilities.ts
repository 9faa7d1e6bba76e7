import { partialConversionOf } from '../conversions.js';
import {
  isNamed,
  simpleNameOf,
  type Branch,
  type NamedSchema,
  type RecordSchema,
  type Schema,
  type UnionSchema,
} from '../schema.js';
import { ComparedPairs } from './compared-pairs.js';
import * as faults from './faults.js';
import { ARRAY_ITEMS, MAP_VALUES } from './field-path.js';
import { findSource } from './field-sources.js';
import { Findings, MAX_INCOMPATIBILITIES, type Pair } from './findings.js';
import type { Incompatibility } from './incompatibility.js';
import { defectIn } from './item-sizes.js';
import { canPromote, convertsTwice, isSamePlainType, missingSymbols, namesMatch } from './matching.js';
import { faultsOfRecursionIn } from './nested-recursion.js';
import { checkRenamedWriter } from './renamed-writer.js';
import { renamingBy, type Renaming } from './renaming.js';
import { haveSameLayout } from './same-layout.js';
import { TriedBranches } from './tried-branches.js';
import { chooseBranches } from './union-branches.js';
import { WorkBudget } from './work-budget.js';

/**
 * Empty when the reader can read everything that the writer can write, by the specification and in each of Apache
 * Avro's Java decoders. The list holds at most 100 entries, nearest to the root first, and a fault in a named type
 * that is used in many places is not repeated for each.
 */
export function findIncompatibilities(reader: Schema, writer: Schema): Incompatibility[] {
  return compareSchemas(reader, writer).incompatibilities;
}

export interface Compared {
  incompatibilities: Incompatibility[];
  /** Where one release of Apache Avro fails though the schemas fit. There are at most 100. */
  decoderDefects: Incompatibility[];
}

export function compareSchemas(reader: Schema, writer: Schema): Compared {
  return new Comparison({ reader, writer, path: undefined, inUnion: false }).run();
}

/**
 * Every pair that a decoder can reach must be free of faults. No pair's result depends on another's, so one pass
 * over a queue is exact for recursive types, and needs neither recursion nor provisional verdicts.
 */
class Comparison {
  private readonly findings = new Findings();
  private readonly decoderDefects: Incompatibility[] = [];
  private readonly budget = new WorkBudget();
  private readonly queue: Pair[] = [];
  private readonly comparedPairs = new ComparedPairs();
  private readonly renaming: Renaming;
  private readonly triedBranches: TriedBranches;

  constructor(private readonly root: Pair) {
    this.renaming = renamingBy(root.reader);
    this.triedBranches = new TriedBranches(root.reader, this.renaming, this.budget);
  }

  run(): Compared {
    const { root, findings } = this;
    this.queue.push(root);
    for (const pair of this.queue) {
      this.compare(pair);
      if (findings.isFull()) break;
      if (!this.budget.spend(1)) {
        findings.add(root, faults.TOO_COMPLEX);
        break;
      }
    }
    // Otherwise it would mostly repeat a fault in other words.
    if (findings.list.length === 0) checkRenamedWriter(root.reader, root.writer, this.renaming, findings);
    const [ofRecursion] = findings.list.length === 0 ? faultsOfRecursionIn(root.writer) : [];
    if (ofRecursion && !haveSameLayout(root.reader, root.writer, this.renaming, this.budget))
      findings.add(root, ofRecursion);
    return { incompatibilities: findings.list, decoderDefects: this.decoderDefects };
  }

  private compare(pair: Pair): void {
    const { reader, writer } = pair;
    if (writer.type === 'union') {
      if (convertsTwice(reader, writer)) this.findings.add(pair, faults.CONVERTED_TWICE);
      this.budget.spend(writer.branches.length);
      for (const branch of writer.branches) this.queue.push({ ...pair, writer: branch, writerUnion: writer });
    } else if (reader.type === 'union') {
      this.compareWithUnion(reader, writer, pair);
    } else if (reader.type !== writer.type && !canPromote(writer.type, reader.type)) {
      this.findings.add(pair, faults.NO_CONVERSION);
    } else if (isNamed(reader) && isNamed(writer)) {
      if (this.comparedPairs.isNew(reader, writer, pair)) this.compareNamed(reader, writer, pair);
    } else {
      this.compareLogicalTypes(reader, writer, pair);
      if (reader.type === 'array' && writer.type === 'array')
        this.enterItems(ARRAY_ITEMS, reader.items, writer.items, pair);
      if (reader.type === 'map' && writer.type === 'map')
        this.enterItems(MAP_VALUES, reader.values, writer.values, pair);
    }
  }

  private compareWithUnion(reader: UnionSchema, writer: Branch, pair: Pair): void {
    const branches = chooseBranches(reader, writer, this.renaming, this.budget);
    const [first] = branches;
    if (!first) {
      this.findings.add(pair, faults.NO_BRANCH);
    } else if (isNamed(first) && isNamed(writer)) {
      const fault = this.faultInLookUp(reader, first, writer);
      const { writerUnion } = pair;
      if (fault && !(writerUnion && haveSameLayout(reader, writerUnion, this.renaming, this.budget))) {
        this.findings.add(pair, fault);
      }
    }
    for (const branch of branches) this.queue.push({ reader: branch, writer, path: pair.path, inUnion: true });
  }

  /** What keeps Java from finding the branch. Only for a record does it fall back on one with another name. */
  private faultInLookUp(union: UnionSchema, branch: NamedSchema, writer: NamedSchema): faults.Fault | undefined {
    const [once, twice] = this.renaming.namesOf(writer);
    if (writer.type !== 'record') {
      if (once !== twice) return faults.renamedTwice(once, twice);
      return once === branch.fullName ? undefined : faults.movedInUnion(branch, writer);
    }
    if (once !== twice && union.branches.some((other) => other.type === 'record' && other !== branch)) {
      return faults.renamedTwice(once, twice);
    }
    const field = this.triedBranches.faultyDefault(union, writer, branch);
    return field && faults.throwsWhileChoosing(field);
  }

  private compareLogicalTypes(reader: Branch, writer: Branch, pair: Pair): void {
    const [read, written] = [reader.logicalType, writer.logicalType];
    if (read === undefined || read === written) return;
    if (written !== undefined) this.findings.add(pair, faults.OTHER_LOGICAL_TYPE);
    else if (partialConversionOf(reader)) this.findings.add(pair, faults.UNCONVERTIBLE);
  }

  private compareNamed(reader: NamedSchema, writer: NamedSchema, pair: Pair): void {
    this.budget.spendOn(reader, writer);
    const fault = this.faultInName(reader, writer);
    if (fault) this.findings.add(pair, fault);
    this.compareLogicalTypes(reader, writer, pair);
    if (reader.type === 'record' && writer.type === 'record') {
      this.compareFields(reader, writer, pair);
    } else if (reader.type === 'enum' && writer.type === 'enum') {
      const missing = missingSymbols(reader, writer);
      if (missing.length > 0) this.findings.add(pair, faults.lacksSymbols(missing));
    } else if (reader.type === 'fixed' && writer.type === 'fixed' && reader.size !== writer.size) {
      this.findings.add(pair, faults.OTHER_SIZE);
    }
  }

  private faultInName(reader: NamedSchema, writer: NamedSchema): faults.Fault | undefined {
    if (!namesMatch(reader, writer)) return faults.otherName(reader, writer);
    const rival = this.renaming.claimantsOf(writer.fullName).find((claimant) => claimant !== reader);
    if (rival) return faults.renamedToRival(rival, writer);
    // Java does not look at a record's name here.
    const [once, twice] = this.renaming.namesOf(writer);
    const isLost = writer.type !== 'record' && simpleNameOf(twice) !== reader.simpleName;
    return isLost ? faults.renamedTwice(once, twice) : undefined;
  }

  private compareFields(reader: RecordSchema, writer: RecordSchema, pair: Pair): void {
    for (const field of reader.fields) {
      const { source, fault } = findSource(field, reader, writer, this.renaming);
      if (fault) this.findings.add({ ...pair, path: { parent: pair.path, step: field.name } }, fault);
      if (source) this.enter(field.name, field.schema, source.schema, pair);
    }
  }

  private enterItems(step: string, reader: Schema, writer: Schema, pair: Pair): void {
    const defect = defectIn({ reader, writer, path: { parent: pair.path, step }, inUnion: pair.inUnion });
    if (defect && this.decoderDefects.length < MAX_INCOMPATIBILITIES) this.decoderDefects.push(defect);
    this.enter(step, reader, writer, pair);
  }

  private enter(step: string, reader: Schema, writer: Schema, { path, inUnion }: Pair): void {
    if (!isSamePlainType(reader, writer)) this.queue.push({ reader, writer, path: { parent: path, step }, inUnion });
  }
}
