import { isNamed, type Branch, type Field, type NamedSchema, type UnionSchema } from '../schema.js';
import { canPromote, missingSymbols } from './matching.js';
import { memoize } from './memoize.js';
import type { Renaming } from './renaming.js';
import type { WorkBudget } from './work-budget.js';

interface BranchIndex {
  readonly types: Branch['type'][];
  readonly unnamed: Branch[];
  readonly byFullNameOrAlias: Map<string, NamedSchema[]>;
  readonly bySimpleName: Map<string, NamedSchema[]>;
}

const indexOf = memoize((union: UnionSchema): BranchIndex => {
  const types = [...new Set(union.branches.map(({ type }) => type))];
  const index: BranchIndex = { types, unnamed: [], byFullNameOrAlias: new Map(), bySimpleName: new Map() };
  for (const branch of union.branches) {
    if (isNamed(branch)) {
      append(index.bySimpleName, branch.simpleName, branch);
      for (const name of [branch.fullName, ...branch.aliases]) append(index.byFullNameOrAlias, name, branch);
    } else {
      index.unnamed.push(branch);
    }
  }
  return index;
});

/**
 * The branches that a decoder may put the writer's value in; each must be able to read it. That some other branch
 * could read it is no help, because a decoder chooses by type and name and does not go back.
 */
export function chooseBranches(reader: UnionSchema, writer: Branch, renaming: Renaming, budget: WorkBudget): Branch[] {
  const { unnamed, byFullNameOrAlias, bySimpleName } = indexOf(reader);
  if (!isNamed(writer)) {
    const branch =
      unnamed.find(({ type }) => type === writer.type) ?? unnamed.find(({ type }) => canPromote(writer.type, type));
    return branch ? [branch] : [];
  }
  const exact = ofSameType(byFullNameOrAlias.get(writer.fullName), writer, budget);
  if (exact.length > 0) return exact;
  const namesakes = ofSameType(bySimpleName.get(writer.simpleName), writer, budget);
  if (namesakes.length <= 1) return namesakes;
  // Java's decoder takes the last namesake in which it sees no fault at first sight.
  const plausible = namesakes.findLast(
    (namesake) => budget.spendOn(namesake, writer) && looksReadable(namesake, writer, renaming),
  );
  return plausible ? [plausible] : namesakes.slice(0, 1);
}

function ofSameType(branches: NamedSchema[] = [], writer: NamedSchema, budget: WorkBudget): NamedSchema[] {
  budget.spend(branches.length);
  return branches.filter(({ type }) => type === writer.type);
}

function looksReadable(reader: NamedSchema, writer: NamedSchema, renaming: Renaming): boolean {
  if (reader.type === 'enum' && writer.type === 'enum') return missingSymbols(reader, writer).length === 0;
  if (reader.type === 'fixed' && writer.type === 'fixed') return reader.size === writer.size;
  if (reader.type !== 'record' || writer.type !== 'record') return false;
  return reader.fields.every((field) =>
    renaming.sourcesOf(field.name, writer).some((source) => looksFilled(field, source)),
  );
}

function looksFilled(field: Field, source: Field | undefined): boolean {
  if (!source) return field.hasDefault || field.defaultFault !== undefined;
  const written = source.schema.type;
  if (written === 'union') return true;
  const readable = field.schema.type === 'union' ? indexOf(field.schema).types : [field.schema.type];
  return readable.some((read) => read === written || canPromote(written, read));
}

function append(lists: Map<string, NamedSchema[]>, key: string, branch: NamedSchema): void {
  const list = lists.get(key);
  if (list) list.push(branch);
  else lists.set(key, [branch]);
}
