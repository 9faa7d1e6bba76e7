import { compareMessages, RegistryFault } from '@waypost/registry';
import { contractsOf, type ListedContract } from '../contracts/lookups.js';
import type { Client } from '../http/client.js';
import type { NewVersion } from './rules.js';

export interface Fit extends ListedContract {
  /** Whether the new version reads this producer, or this consumer reads it. Absent if that cannot be told. */
  fits?: boolean;
}

/** The service cannot see a version before it is merged, so it only says who is on which, and the comparing is done here. */
export async function fitOf({ type, version }: NewVersion, client: Client, environment: string): Promise<Fit[]> {
  const { messageType } = type.descriptor;
  const deployed = await contractsOf(client, messageType, { environment });
  return deployed
    .filter((contract) => contract.messageType === messageType)
    .map((contract) => {
      const used = type.versions.find(({ entry }) => entry.version === contract.messageTypeVersion)?.schema;
      if (!used || used instanceof RegistryFault || version.schema instanceof RegistryFault) return contract;
      const [reader, writer] = contract.role === 'CONSUMER' ? [used, version.schema] : [version.schema, used];
      return { ...contract, fits: compareMessages(reader, writer).length === 0 };
    });
}
