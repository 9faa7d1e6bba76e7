import type { PartIncompatibility } from '@waypost/registry';
import type { Comparisons } from '../gate/comparisons.js';
import {
  areCounterparts,
  interactionOf,
  isIncomplete,
  placeOf,
  type Contract,
  type ContractWithSchema,
} from '../gate/interaction.js';
import type { Landscape } from '../gate/landscape.repository.js';
import { isOnSimilarTopic } from '../gate/notices.js';
import type { CheckedLink, Misfit } from './views.js';

const MOST_SIMILAR_TOPICS = 3;

export function checkedLinks(
  { contracts, presumed }: Landscape<ContractWithSchema>,
  comparisons: Comparisons,
): CheckedLink[] {
  const byTopic = new Map<string, ContractWithSchema[]>(contracts.map(({ topic }) => [topic, []]));
  for (const contract of contracts) byTopic.get(contract.topic)?.push(contract);
  const everything = [...contracts, ...presumed];

  const known = contracts.map((contract): CheckedLink => {
    const counterparts = byTopic.get(contract.topic)?.filter((other) => areCounterparts(contract, other)) ?? [];
    const hasCounterpart = counterparts.length > 0 || presumed.some((other) => areCounterparts(contract, other));
    return {
      ...interactionOf(contract),
      unknown: isIncomplete(contract),
      hasCounterpart,
      similarTopics: hasCounterpart ? [] : similarTopicsOf(contract, everything),
      conflicts: misfitsAmong(counterparts, ({ schema }) => comparisons.against(contract, schema)),
      decoderDefects: misfitsAmong(counterparts, ({ schema }) => comparisons.decoderDefects(contract, schema)),
    };
  });
  return [...known, ...presumedLinks(presumed, everything)];
}

/** They come from up to two uploads of an app, which mostly say the same. */
function presumedLinks(presumed: Contract[], everything: Contract[]): CheckedLink[] {
  const uses = new Map(presumed.map((one) => [JSON.stringify([one.appName, one.role, one.topic, one.typeKey]), one]));
  return [...uses.values()].map((contract) => ({
    ...interactionOf(contract),
    unknown: true,
    hasCounterpart: everything.some((other) => areCounterparts(contract, other)),
    similarTopics: [],
    conflicts: [],
    decoderDefects: [],
  }));
}

function misfitsAmong(
  counterparts: ContractWithSchema[],
  compare: (other: ContractWithSchema) => PartIncompatibility[],
): Misfit[] {
  return counterparts.flatMap((other) => {
    const locations = [...new Set(compare(other).map(placeOf))];
    const { appName, messageTypeVersion } = other;
    return locations.length > 0 ? [{ appName, messageTypeVersion, locations }] : [];
  });
}

function similarTopicsOf(contract: Contract, others: Contract[]): string[] {
  const found = new Set<string>();
  for (const other of others) {
    if (isOnSimilarTopic(contract, other)) found.add(other.topic);
    if (found.size === MOST_SIMILAR_TOPICS) break;
  }
  return [...found];
}
