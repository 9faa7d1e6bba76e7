import type { Comparisons } from '../gate/comparisons.js';
import { areCounterparts, interactionOf, placeOf, type ContractWithSchema } from '../gate/interaction.js';
import type { Landscape } from '../gate/landscape.repository.js';
import type { CheckedLink } from './views.js';

export function checkedLinks(
  { contracts, presumed }: Landscape<ContractWithSchema>,
  comparisons: Comparisons,
): CheckedLink[] {
  const byTopic = new Map<string, ContractWithSchema[]>(contracts.map(({ topic }) => [topic, []]));
  for (const contract of contracts) byTopic.get(contract.topic)?.push(contract);

  return contracts.map((contract) => {
    const counterparts = byTopic.get(contract.topic)?.filter((other) => areCounterparts(contract, other)) ?? [];
    const conflicts = counterparts.flatMap(({ appName, messageTypeVersion, schema }) => {
      const locations = [...new Set(comparisons.against(contract, schema).map(placeOf))];
      return locations.length > 0 ? [{ appName, messageTypeVersion, locations }] : [];
    });
    const hasCounterpart = counterparts.length > 0 || presumed.some((other) => areCounterparts(contract, other));
    return { ...interactionOf(contract), hasCounterpart, conflicts };
  });
}
