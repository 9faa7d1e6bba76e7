import { Injectable } from '@nestjs/common';
import { RegistryFault, type Descriptor, type RegistryCommit } from '@waypost/registry';
import { StoredSchemas } from '../contracts/stored-schemas.js';
import type { Contract, ContractWithSchema } from '../gate/interaction.js';
import type { Landscape } from '../gate/landscape.repository.js';
import { Registries } from '../registry/registries.js';
import { ambiguousSource, counterpartsIn, type FailClosed } from './counterparts.js';

export interface TypeQuery {
  /** In any spelling that has the same letters and digits. */
  messageType: string;
  system?: string;
  appName?: string;
}

/** A message type as its registry has it now, with its users in one environment. */
export interface DeployedType {
  commit: RegistryCommit;
  descriptor: Descriptor;
  deployed: ContractWithSchema[];
  /** Those of `deployed` that a version has to fit. */
  counterparts: ContractWithSchema[];
}

export function asFailClosed(error: unknown): FailClosed {
  if (error instanceof RegistryFault) return { reason: error.reason, detail: error.message };
  throw error;
}

/** Finds a type in the registry that its deployed contracts name. */
@Injectable()
export class DeployedTypes {
  constructor(
    private readonly schemas: StoredSchemas,
    private readonly registries: Registries,
  ) {}

  async open(query: TypeQuery, { contracts, presumed }: Landscape): Promise<DeployedType | FailClosed> {
    const known = await this.schemas.attachTo(contracts);
    // Most noes need no registry. Types that are spelt differently can be told apart only with it.
    const spellings = new Set([...known, ...presumed].map(({ messageType }) => messageType));
    const early = counterpartsIn({ contracts: known, presumed }, query.appName);
    if ('reason' in early && (spellings.size < 2 || known.length === 0)) return early;
    const commit = await this.registries.atCommonBranch(known);
    if (!commit) return ambiguousSource(known);

    const descriptor = await commit.descriptor(query.messageType, query.system);
    const namesakes = await commit.namesakesOf(descriptor);
    const isMeant = ({ messageType }: Contract): boolean => !namesakes.includes(messageType);
    const deployed = known.filter(isMeant);
    const counterparts = counterpartsIn({ contracts: deployed, presumed: presumed.filter(isMeant) }, query.appName);
    return 'reason' in counterparts ? counterparts : { commit, descriptor, deployed, counterparts };
  }
}
