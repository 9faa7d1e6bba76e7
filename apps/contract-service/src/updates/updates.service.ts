import { Injectable } from '@nestjs/common';
import { CallerKey, takeTurn } from '@waypost/concurrency';
import { orderedVersions, RegistryFault, typeKeyOf } from '@waypost/registry';
import semver from 'semver';
import { StoredSchemas } from '../contracts/stored-schemas.js';
import type { Contract } from '../gate/interaction.js';
import { LandscapeRepository, type Landscape } from '../gate/landscape.repository.js';
import { Registries } from '../registry/registries.js';
import { judgeAgainst, type Candidate } from './candidates.js';
import { ambiguousSource, counterpartsIn, type FailClosed } from './counterparts.js';

export interface UpdateQuery {
  /** In any spelling that has the same letters and digits. */
  messageType: string;
  system?: string;
  currentValue: string;
  environment: string;
  appName?: string;
}

export interface Evaluation extends Partial<FailClosed> {
  commit?: string;
  deployedContracts: number;
  /** Oldest first. There are none when there is a `reason`. */
  candidates: Candidate[];
}

/** The one evaluation behind the releases, their explanation and the console. */
@Injectable()
export class UpdatesService {
  constructor(
    private readonly landscapes: LandscapeRepository,
    private readonly schemas: StoredSchemas,
    private readonly registries: Registries,
  ) {}

  async evaluate(query: UpdateQuery): Promise<Evaluation> {
    const landscape = await this.landscapes.of(query.environment, typeKeyOf(query.messageType));
    const outcome = await this.judge(query, landscape).catch((error: unknown) => {
      if (error instanceof RegistryFault) return { reason: error.reason, detail: error.message };
      throw error;
    });
    return { deployedContracts: landscape.contracts.length, candidates: [], ...outcome };
  }

  private async judge(
    query: UpdateQuery,
    { contracts, presumed }: Landscape,
  ): Promise<FailClosed | { commit: string; candidates: Candidate[] }> {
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
    if ('reason' in counterparts) return counterparts;
    const newer = orderedVersions(descriptor).filter(({ version }) => semver.gt(version, query.currentValue));
    const judge = judgeAgainst(counterparts, deployed);
    const candidates = [];
    for await (const read of commit.schemas(descriptor, newer)) {
      await takeTurn(CallerKey.task(descriptor.messageType));
      candidates.push(judge(read));
    }
    return { commit: commit.hash, candidates };
  }
}
