import { Injectable } from '@nestjs/common';
import { RegistryFault, SCHEMAS_AT_ONCE, typeKeyOf, type RegistryCommit } from '@waypost/registry';
import { problem } from '../problems.js';
import { Registries } from '../registry/registries.js';
import type { ContractInput, NewContract } from './contract.requests.js';
import { ContractsRepository, type ResolvedContract } from './contracts.repository.js';
import { sha256, storedFormsOf } from './stored-forms.js';

@Injectable()
export class ContractsService {
  constructor(
    private readonly registries: Registries,
    private readonly repository: ContractsRepository,
  ) {}

  /** Every schema is resolved before anything is stored. */
  async upload(upload: ContractInput<'upload'>, contracts: NewContract[], username: string): Promise<void> {
    const commits = new Map<string, RegistryCommit>();
    const located: (() => Promise<ResolvedContract>)[] = [];
    const schemas = new Map<string, string>();
    for (const [index, contract] of contracts.entries()) {
      const key = JSON.stringify([contract.registryUrl, contract.commitHash, contract.branch]);
      const commit = commits.get(key) ?? (await forContract(index, this.commitOf(contract)));
      commits.set(key, commit);
      located.push(() => forContract(index, resolve(contract, commit, schemas)));
    }
    const resolved: ResolvedContract[] = [];
    while (located.length > 0)
      resolved.push(...(await Promise.all(located.splice(0, SCHEMAS_AT_ONCE).map((start) => start()))));
    await this.repository.save({ ...upload, username }, resolved, schemas);
  }

  remove(contract: ContractInput<'remove'>, username: string): Promise<void> {
    return this.repository.remove(contract, username);
  }

  private commitOf(contract: NewContract): Promise<RegistryCommit> {
    const { registryUrl, commitHash } = contract;
    return commitHash ? this.registries.atCommit(registryUrl, commitHash) : this.registries.atBranch(contract);
  }
}

/** Adds the stored forms to `schemas`, by their hashes. */
async function resolve(
  contract: NewContract,
  commit: RegistryCommit,
  schemas: Map<string, string>,
): Promise<ResolvedContract> {
  const { contents, ...forms } = await storedFormsOf(commit, contract);
  for (const [hash, content] of contents) schemas.set(hash, content);
  const { messageType, valueHash, keyHash } = forms;
  const { messageTypeVersion, topic, role, registryUrl, branch } = contract;
  const traits = [messageType, messageTypeVersion, topic, role, registryUrl, branch, valueHash + (keyHash ?? '')];
  const identity = sha256(JSON.stringify(traits));
  return { ...contract, ...forms, typeKey: typeKeyOf(messageType), identity, resolvedCommit: commit.hash };
}

/** Turns a fault in the registry into a 400 that names the contract by its index. */
function forContract<Result>(index: number, step: Promise<Result>): Promise<Result> {
  return step.catch((error: unknown) => {
    throw error instanceof RegistryFault ? problem(error.reason, `contracts[${index}]: ${error.message}`) : error;
  });
}
