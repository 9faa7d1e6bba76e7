import { rolloutOf, ROLLOUTS } from '@waypost/avro';
import { RegistryFault, type MessageSchema, type PartIncompatibility, type ReadVersion } from '@waypost/registry';
import type { Comparisons } from '../gate/comparisons.js';
import { byCode } from '../gate/conflicts.js';
import { namesOf, type ContractWithSchema } from '../gate/interaction.js';
import type { FindingCode, Notice } from '../gate/verdict.js';
import type { Role } from '../names.js';

/** `in-steps` takes the other versions of the type, which a comparison of two schemas does not have. */
export const UPDATE_ROLLOUTS = [...ROLLOUTS, 'in-steps'] as const;

export interface Candidate {
  version: string;
  safe: boolean;
  rollout: (typeof UPDATE_ROLLOUTS)[number];
  /** The counterparts that it does not fit. */
  conflicts: { contract: ContractWithSchema; incompatibilities: PartIncompatibility[] }[];
  notices: Notice[];
  /** Why the strict gate would refuse it, though it fits. */
  refusals?: { code: FindingCode; message: string }[];
  /** Why its schema cannot be read. */
  problem?: string;
}

/** `counterparts` decide whether a version is safe; all that is `deployed` decides in which order it could be rolled out. */
export function judgeAgainst(
  counterparts: ContractWithSchema[],
  deployed: ContractWithSchema[],
): (read: ReadVersion, comparisons: Comparisons) => Candidate {
  const schemasOf = (role: Role): MessageSchema[] =>
    oneOfEachKind(deployed.filter((contract) => contract.role === role)).map(({ schema }) => schema);
  const deployedSchemas = { PRODUCER: schemasOf('PRODUCER'), CONSUMER: schemasOf('CONSUMER') };
  const kinds = oneOfEachKind(counterparts);

  return ({ version, schema: candidate }, comparisons) => {
    if (candidate instanceof RegistryFault)
      return { version, safe: false, rollout: 'not-in-place', conflicts: [], notices: [], problem: candidate.message };
    const fitsEvery = (role: Role): boolean =>
      deployedSchemas[role].every((schema) => comparisons.against({ role, schema }, candidate).length === 0);
    const rollout = rolloutOf(fitsEvery('PRODUCER'), fitsEvery('CONSUMER'));
    const conflicts = counterparts
      .map((contract) => ({ contract, incompatibilities: comparisons.against(contract, candidate) }))
      .filter(({ incompatibilities }) => incompatibilities.length > 0);
    const defects = kinds.flatMap((contract) =>
      comparisons.decoderDefects(contract, candidate).map(({ message }): Notice => {
        const other = `${namesOf([contract])} (with schema ${contract.messageTypeVersion})`;
        const pair = contract.role === 'CONSUMER' ? `${other} reads ${version}` : `${version} reads ${other}`;
        return { code: 'DECODER_DEFECT', message: `When ${pair}: ${message}` };
      }),
    );
    return { version, safe: conflicts.length === 0, rollout, conflicts, notices: byCode(defects) };
  };
}

function oneOfEachKind(contracts: ContractWithSchema[]): ContractWithSchema[] {
  const kindOf = (one: ContractWithSchema): string =>
    `${one.role} ${one.valueHash ?? one.schemaHash} ${one.keyHash ?? ''}`;
  return [...new Map(contracts.map((contract) => [kindOf(contract), contract])).values()];
}
