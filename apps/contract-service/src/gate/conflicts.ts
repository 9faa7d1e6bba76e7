import {
  areCounterparts,
  interactionOf,
  placeOf,
  type Comparisons,
  type ContractWithSchema,
  type Interaction,
} from './interaction.js';
import type { Conflict } from './verdict.js';

const MAX_TOLD = 10;

/** A contract of the version that is asked about, and a counterpart. */
export interface Pairing {
  source: ContractWithSchema;
  target: ContractWithSchema;
}

export function pairingsOf(own: ContractWithSchema[], others: ContractWithSchema[]): Pairing[] {
  const byTopic = new Map(others.map(({ topic }): [string, ContractWithSchema[]] => [topic, []]));
  for (const other of others) byTopic.get(other.topic)?.push(other);
  return own.flatMap((source) =>
    (byTopic.get(source.topic) ?? [])
      .filter((target) => areCounterparts(source, target))
      .map((target) => ({ source, target })),
  );
}

export function conflictsIn(pairings: Pairing[], comparisons: Comparisons): Conflict[] {
  return pairings.flatMap(({ source, target }) => {
    const schemaIncompatibilities = comparisons.against(source, target.schema);
    if (schemaIncompatibilities.length === 0) return [];
    return [{ source: interactionOf(source), target: interactionOf(target), schemaIncompatibilities }];
  });
}

/** The first ten different sentences, and how many more there are. */
export function tellSome(sentences: string[]): string {
  const all = [...new Set(sentences)];
  const rest = all.length > MAX_TOLD ? [`There are ${all.length - MAX_TOLD} more.`] : [];
  return [...all.slice(0, MAX_TOLD), ...rest].join(' ');
}

export function tellConflict({ source, target, schemaIncompatibilities }: Conflict): string {
  const [reader, writer] = source.role === 'CONSUMER' ? [source, target] : [target, source];
  const fields = [...new Set(schemaIncompatibilities.map(placeOf))].slice(0, MAX_TOLD).join(', ');
  const side = ({ appName, appVersion, messageTypeVersion }: Interaction): string =>
    `${appName} ${appVersion} (on ${messageTypeVersion})`;
  return `${side(reader)} cannot read the ${source.messageType} that ${side(writer)} writes to ${source.topic}, at ${fields}.`;
}
