import { areCounterparts, Comparisons, interactionOf, placeOf, type ContractWithSchema } from '../gate/interaction.js';
import type { Landscape } from '../gate/landscape.repository.js';
import type { EnvironmentView } from './views.js';

export function environmentView({ contracts, presumed }: Landscape<ContractWithSchema>): EnvironmentView {
  const comparisons = new Comparisons();
  const byTopic = new Map<string, ContractWithSchema[]>(contracts.map(({ topic }) => [topic, []]));
  for (const contract of contracts) byTopic.get(contract.topic)?.push(contract);

  const links = contracts.map((contract) => {
    const counterparts = byTopic.get(contract.topic)?.filter((other) => areCounterparts(contract, other)) ?? [];
    const conflicts = counterparts.flatMap(({ appName, messageTypeVersion, schema }) => {
      const locations = [...new Set(comparisons.against(contract, schema).map(placeOf))];
      return locations.length > 0 ? [{ appName, messageTypeVersion, locations }] : [];
    });
    const hasCounterpart = counterparts.length > 0 || presumed.some((other) => areCounterparts(contract, other));
    return { ...interactionOf(contract), hasCounterpart, conflicts };
  });
  const unknown = [...new Map(presumed.map(({ appName, appVersion }) => [appName, { appName, appVersion }])).values()];
  return { links, unknown };
}
