import { isNamed, type NamedSchema, type RecordSchema, type Schema, type UnionSchema } from '../schema.js';
import { TOO_COMPLEX, type Fault } from './faults.js';
import type { Findings } from './findings.js';
import type { Renaming } from './renaming.js';
import { typesIn } from './walk.js';
import { WorkBudget } from './work-budget.js';

/** Java throws if the reader's aliases make the writer's schema invalid, even in a part that the reader drops. */
export function checkRenamedWriter(reader: Schema, writer: Schema, renaming: Renaming, findings: Findings): void {
  if (!renaming.renames) return;
  const budget = new WorkBudget();
  for (const [schema, path] of typesIn(writer)) {
    const fault = faultIn(schema, renaming, budget);
    if (fault) findings.add({ reader, writer: schema, path, inUnion: false }, fault);
    if (fault === TOO_COMPLEX) return;
  }
}

function faultIn(writer: Schema, renaming: Renaming, budget: WorkBudget): Fault | undefined {
  if (writer.type === 'union') return mergedBranches(writer, renaming);
  if (!isNamed(writer)) return undefined;
  const contested = contestedName(writer, renaming);
  if (contested || writer.type !== 'record') return contested;
  return (
    chainWithFieldAliases(writer, renaming) ?? mergedFields(writer, renaming) ?? brokenDefault(writer, renaming, budget)
  );
}

function contestedName(writer: NamedSchema, renaming: Renaming): Fault | undefined {
  for (const name of [writer.fullName, renaming.renamed(writer.fullName)]) {
    const [first, second] = renaming.claimantsOf(name);
    if (!first || !second) continue;
    const cause = `both ${first.fullName} and ${second.fullName} have the alias ${name}`;
    return { type: 'NAME_MISMATCH', cause, repair: 'Keep that alias on one type only' };
  }
  return undefined;
}

function mergedBranches(writer: UnionSchema, renaming: Renaming): Fault | undefined {
  // Names that are equal after the first renaming are equal after the second too.
  const name = repeatedIn(writer.branches.filter(isNamed).map((branch) => renaming.namesOf(branch)[1]));
  if (name === undefined) return undefined;
  const cause = `an alias gives two branches of this union the name ${name}`;
  return { type: 'NAME_MISMATCH', cause, repair: 'Keep a type of its own for each branch' };
}

/** Along a chain of type aliases, Java mixes up the records' field aliases in a way that depends on their order. */
function chainWithFieldAliases(writer: RecordSchema, renaming: Renaming): Fault | undefined {
  const [once, twice] = renaming.namesOf(writer);
  if (once === twice) return undefined;
  if (![once, twice, renaming.renamed(twice)].some((name) => renaming.recordWithFieldAliases(name))) return undefined;
  const cause = `aliases rename it to ${once} and then to ${twice}, which mixes up the aliases of their fields`;
  return { type: 'NAME_MISMATCH', cause, repair: `Give ${once} a name that is no other type's alias` };
}

function mergedFields(writer: RecordSchema, renaming: Renaming): Fault | undefined {
  const name = repeatedIn(renaming.fieldNamesOf(writer)[1]);
  if (name === undefined) return undefined;
  const cause = `an alias gives two of its fields the name ${name}`;
  return { type: 'AMBIGUOUS_FIELD_ALIAS', cause, repair: `Remove the alias from ${name}, or give it another name` };
}

/** Java checks each default against the rewritten types, while the records that enclose it are still half built. */
function brokenDefault(writer: RecordSchema, renaming: Renaming, budget: WorkBudget): Fault | undefined {
  for (const { name, schema } of writer.fields.filter((field) => field.hasRecordInDefault)) {
    const reached = typesIn(schema);
    if (!budget.spend(reached.size)) return TOO_COMPLEX;
    if (reached.has(writer)) {
      const cause = `the default of ${name} holds a recursive record, to which Java cannot apply any alias`;
      return { type: 'NAME_MISMATCH', cause, repair: 'Keep the old names, and use no alias' };
    }
    const renamed = [...reached.keys()]
      .filter((type) => type.type === 'record')
      .find((record) => {
        const [newNames] = renaming.fieldNamesOf(record);
        return record.fields.some((field, index) => field.name !== newNames[index]);
      });
    if (renamed) {
      const cause = `the default of ${name} may no longer fit once an alias renames a field of ${renamed.fullName}`;
      return { type: 'AMBIGUOUS_FIELD_ALIAS', cause, repair: "Keep that field's old name" };
    }
  }
  return undefined;
}

function repeatedIn(names: readonly string[]): string | undefined {
  const seen = new Set<string>();
  return names.find((name) => seen.size === seen.add(name).size);
}
