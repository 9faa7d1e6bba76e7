import { rolloutOf, type Rollout } from '@waypost/avro';
import { RegistryFault, type MessageSchema, type PartIncompatibility, type ReadVersion } from '@waypost/registry';
import { Comparisons, type ContractWithSchema } from '../gate/interaction.js';
import type { Role } from '../names.js';

export interface Candidate {
  version: string;
  safe: boolean;
  rollout: Rollout;
  /** The counterparts that it does not fit. */
  conflicts: { contract: ContractWithSchema; incompatibilities: PartIncompatibility[] }[];
  /** Why its schema cannot be read. */
  problem?: string;
}

/** `counterparts` decide whether a version is safe; all that is `deployed` decides in which order it could be rolled out. */
export function judgeAgainst(
  counterparts: ContractWithSchema[],
  deployed: ContractWithSchema[],
): (read: ReadVersion) => Candidate {
  const schemasOf = (role: Role): MessageSchema[] => {
    const contracts = deployed.filter((contract) => contract.role === role);
    const identityOf = (one: ContractWithSchema): string => `${one.valueHash ?? one.schemaHash} ${one.keyHash ?? ''}`;
    return [...new Map(contracts.map((contract) => [identityOf(contract), contract.schema])).values()];
  };
  const deployedSchemas = { PRODUCER: schemasOf('PRODUCER'), CONSUMER: schemasOf('CONSUMER') };

  return ({ version, schema: candidate }) => {
    const comparisons = new Comparisons();
    if (candidate instanceof RegistryFault)
      return { version, safe: false, rollout: 'not-in-place', conflicts: [], problem: candidate.message };
    const fitsEvery = (role: Role): boolean =>
      deployedSchemas[role].every((schema) => comparisons.against({ role, schema }, candidate).length === 0);
    const rollout = rolloutOf(fitsEvery('PRODUCER'), fitsEvery('CONSUMER'));
    const conflicts = counterparts
      .map((contract) => ({ contract, incompatibilities: comparisons.against(contract, candidate) }))
      .filter(({ incompatibilities }) => incompatibilities.length > 0);
    return { version, safe: conflicts.length === 0, rollout, conflicts };
  };
}
