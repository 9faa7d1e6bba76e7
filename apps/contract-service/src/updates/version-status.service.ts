import { Injectable } from '@nestjs/common';
import { isSemanticVersion, orderedVersions, RegistryFault, type RegistryCommit } from '@waypost/registry';
import semver from 'semver';
import { z } from 'zod';
import { interaction, type Contract } from '../gate/interaction.js';
import { LandscapeRepository } from '../gate/landscape.repository.js';
import { Registries } from '../registry/registries.js';

export const versionStatus = interaction.omit({ messageTypeVersion: true }).extend({
  usedVersion: z.string(),
  latestVersion: z.string().optional().describe("The highest on the contract's branch, whether or not it is safe."),
  upToDate: z.boolean(),
  problem: z.string().optional().describe('Why there is no latest version.'),
});
type VersionStatus = z.output<typeof versionStatus>;
type Latest = Pick<VersionStatus, 'latestVersion' | 'problem'>;

@Injectable()
export class VersionStatusService {
  constructor(
    private readonly landscapes: LandscapeRepository,
    private readonly registries: Registries,
  ) {}

  async of(environment: string): Promise<VersionStatus[]> {
    const commits = new Map<string, Promise<RegistryCommit>>();
    const latest = new Map<string, Latest>();
    const statuses: VersionStatus[] = [];
    for (const contract of (await this.landscapes.of(environment)).contracts) {
      const source = JSON.stringify([contract.registryUrl, contract.branch]);
      const commit = commits.get(source) ?? this.registries.atBranch(contract);
      const found = latest.get(source + contract.messageType) ?? (await latestAt(commit, contract.messageType));
      commits.set(source, commit);
      latest.set(source + contract.messageType, found);
      statuses.push(statusOf(contract, found));
    }
    return statuses;
  }
}

async function latestAt(commit: Promise<RegistryCommit>, messageType: string): Promise<Latest> {
  try {
    return { latestVersion: orderedVersions(await (await commit).descriptor(messageType)).at(-1)?.version };
  } catch (error) {
    if (error instanceof RegistryFault) return { problem: error.message };
    throw error;
  }
}

function statusOf(contract: Contract, latest: Latest): VersionStatus {
  const { appName, appVersion, messageType, topic, role, messageTypeVersion: usedVersion } = contract;
  const { latestVersion } = latest;
  const upToDate = !!latestVersion && isSemanticVersion(usedVersion) && semver.gte(usedVersion, latestVersion);
  return { appName, appVersion, messageType, topic, role, usedVersion, ...latest, upToDate };
}
