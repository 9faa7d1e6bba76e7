import type { Comparisons } from './comparisons.js';
import { areCounterparts, interactionOf, placeOf, type ContractWithSchema, type Interaction } from './interaction.js';
import type { Conflict } from './verdict.js';

const MAX_TOLD = 10;

/** A contract of the app that is asked about, and a counterpart. */
export interface Pairing<Target extends ContractWithSchema = ContractWithSchema> {
  source: ContractWithSchema;
  target: Target;
}

export function pairingsOf<Target extends ContractWithSchema>(
  own: ContractWithSchema[],
  others: Target[],
): Pairing<Target>[] {
  const byTopic = new Map(others.map(({ topic }): [string, Target[]] => [topic, []]));
  for (const other of others) byTopic.get(other.topic)?.push(other);
  return own.flatMap((source) =>
    (byTopic.get(source.topic) ?? [])
      .filter((target) => areCounterparts(source, target))
      .map((target) => ({ source, target })),
  );
}

/** The pairings that do not fit. */
export function conflictsIn<Pair extends Pairing>(
  pairings: Pair[],
  comparisons: Comparisons,
): (Pair & { conflict: Conflict })[] {
  return pairings.flatMap((pairing) => {
    const { source, target } = pairing;
    const schemaIncompatibilities = comparisons.against(source, target.schema);
    if (schemaIncompatibilities.length === 0) return [];
    const conflict = { source: interactionOf(source), target: interactionOf(target), schemaIncompatibilities };
    return [{ ...pairing, conflict }];
  });
}

/** The first ten different sentences, and how many more there are. */
export function tellSome(sentences: string[]): string {
  const all = [...new Set(sentences)];
  const rest = all.length > MAX_TOLD ? [`There are ${all.length - MAX_TOLD} more.`] : [];
  return [...all.slice(0, MAX_TOLD), ...rest].join(' ');
}

/** One message for each code, in the order in which the codes first come. */
export function byCode<Code>(found: { code: Code; message: string }[]): { code: Code; message: string }[] {
  return [...new Set(found.map(({ code }) => code))].map((code) => {
    return { code, message: tellSome(found.filter((one) => one.code === code).map(({ message }) => message)) };
  });
}

export function tellConflict({ source, target, schemaIncompatibilities }: Conflict, verb = 'cannot'): string {
  const [reader, writer] = source.role === 'CONSUMER' ? [source, target] : [target, source];
  const fields = [...new Set(schemaIncompatibilities.map(placeOf))].slice(0, MAX_TOLD).join(', ');
  const side = ({ appName, appVersion, messageTypeVersion }: Interaction): string =>
    `${appName} ${appVersion} (with schema ${messageTypeVersion})`;
  return `${side(reader)} ${verb} read the ${source.messageType} that ${side(writer)} writes to ${source.topic}, at ${fields}.`;
}
