import { Injectable } from '@nestjs/common';
import { BackgroundLoops } from '@waypost/concurrency';
import { Problem } from '@waypost/problems';
import { RegistryFault } from '@waypost/registry';
import { log } from '@waypost/service';
import { LRUCache } from 'lru-cache';
import { Registries } from '../registry/registries.js';
import { IncompleteContractsRepository, type Origin } from './incomplete-contracts.repository.js';
import { storedFormsOf, type StoredForms } from './stored-forms.js';

const PAUSE_BETWEEN_ROUNDS_MS = 600_000;
/** How long an outcome is kept, so that a registry that is down is not asked on every request. */
const REMEMBERED_MS = 10_000;

type Hashes = Pick<StoredForms, 'valueHash' | 'keyHash'>;

/**
 * Gives contracts that were stored without their key both schemas anew, from their recorded commit. It does so when a
 * verdict needs one, and for all the others in the background, while their commits are still there.
 */
@Injectable()
export class ContractCompletion {
  private readonly outcomes = new LRUCache<string, Promise<Hashes | undefined>>({ max: 10_000 });
  private lastCommit = '';

  constructor(
    private readonly registries: Registries,
    private readonly repository: IncompleteContractsRepository,
    loops: BackgroundLoops,
  ) {
    loops.add('completing contracts', PAUSE_BETWEEN_ROUNDS_MS, () => this.step());
  }

  /** Nothing if the registry cannot be read, or lacks the commit or the key. */
  complete({ registryUrl, resolvedCommit, messageType, messageTypeVersion }: Origin): Promise<Hashes | undefined> {
    const origin = { registryUrl, resolvedCommit, messageType, messageTypeVersion };
    const key = JSON.stringify(origin);
    const known = this.outcomes.get(key);
    if (known) return known;
    const outcome = this.readAndStore(origin);
    this.outcomes.set(key, outcome);
    outcome.then(
      () => this.outcomes.set(key, outcome, { ttl: REMEMBERED_MS }),
      () => this.outcomes.delete(key),
    );
    return outcome;
  }

  private async readAndStore(origin: Origin): Promise<Hashes | undefined> {
    try {
      const commit = await this.registries.atCommit(origin.registryUrl, origin.resolvedCommit);
      const forms = await storedFormsOf(commit, origin);
      await this.repository.complete(origin, forms);
      return { valueHash: forms.valueHash, keyHash: forms.keyHash };
    } catch (err) {
      if (!(err instanceof RegistryFault || (err instanceof Problem && err.code === 'REGISTRY_UNAVAILABLE'))) throw err;
      log.warn({ ...origin, reason: err.message }, 'contracts count as unknown, since their key cannot be read');
      return undefined;
    }
  }

  private async step(): Promise<boolean> {
    const origins = await this.repository.originsAfter(this.lastCommit);
    for (const origin of origins) await this.complete(origin);
    this.lastCommit = origins[0]?.resolvedCommit ?? '';
    return origins.length > 0;
  }
}
