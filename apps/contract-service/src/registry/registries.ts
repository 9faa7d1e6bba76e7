import { resolve } from 'node:path';
import { Inject, Injectable } from '@nestjs/common';
import { readImportFolders, RegistryCommit, RegistryFault, type ReadingRules } from '@waypost/registry';
import { log, SETTINGS } from '@waypost/service';
import { LRUCache } from 'lru-cache';
import type { Settings } from '../settings.js';
import { BlobReader } from './blob-reader.js';
import { evictMirrors } from './mirror-eviction.js';
import { Mirror } from './mirror.js';
import { RegistryUrl } from './registry-url.js';
import { Remote } from './remote.js';

/** Where a contract says that its type comes from. No branch means the default branch. */
export interface Source {
  registryUrl: string;
  branch: string | null;
}

interface Registry {
  remote: Remote;
  mirror: Mirror;
  blobs: BlobReader;
}

/** Opens the allowed registries at a commit. */
@Injectable()
export class Registries {
  private readonly rules: ReadingRules;
  private readonly registries = new Map<string, Registry>();
  private readonly commits = new LRUCache<string, RegistryCommit>({
    maxSize: 200_000,
    sizeCalculation: ({ fileCount }) => fileCount + 100,
  });

  constructor(@Inject(SETTINGS) private readonly settings: Settings) {
    const { importPaths, maxFileBytes } = settings.messagecontract.registry;
    const importFolders = readImportFolders(importPaths, (at) => `svc.messagecontract.registry.import-paths[${at}]`);
    this.rules = { maxFileBytes, maxDepth: settings.limits.maxNesting, importFolders };
  }

  /** What the sources' branch points to now, or nothing unless they all name one registry and one branch. */
  async atCommonBranch(sources: Source[]): Promise<RegistryCommit | undefined> {
    const [registry, ...others] = [...new Set(sources.map(({ registryUrl }) => registryUrl))].map((url) =>
      this.registryAt(url),
    );
    const elsewhere = others.some(({ remote }) => remote.url.identity !== registry?.remote.url.identity);
    const named = new Set(sources.map(({ branch }) => branch));
    if (!registry || elsewhere || named.size - Number(named.has(null)) > 1) return undefined;

    const { commits, defaultBranch } = await registry.remote.branches(named.has(null));
    const [branch, ...rivals] = new Set([...named].map((name) => name ?? defaultBranch));
    if (rivals.length > 0) return undefined;
    const commit = commits.get(branch ?? '');
    if (commit) return this.open(registry, commit);
    throw new RegistryFault(
      'REVISION_NOT_FOUND',
      `The registry has no ${branch === undefined ? 'default branch' : `branch ${branch}`}.`,
    );
  }

  async atBranch(source: Source): Promise<RegistryCommit> {
    const commit = await this.atCommonBranch([source]);
    if (!commit) throw new Error('A single source cannot be ambiguous.');
    return commit;
  }

  async atCommit(registryUrl: string, hash: string): Promise<RegistryCommit> {
    const registry = this.registryAt(registryUrl);
    const commit = await registry.mirror.findCommit(hash.toLowerCase());
    if (commit) return this.open(registry, commit);
    throw new RegistryFault('REVISION_NOT_FOUND', `No branch or tag of the registry leads to the commit ${hash}.`);
  }

  private async open({ remote, mirror, blobs }: Registry, hash: string): Promise<RegistryCommit> {
    const key = `${hash} ${remote.url.remote}`;
    const commit = this.commits.get(key) ?? new RegistryCommit(hash, await mirror.readTree(hash), blobs, this.rules);
    this.commits.set(key, commit);
    return commit;
  }

  private registryAt(registryUrl: string): Registry {
    const settings = this.settings.messagecontract.registry;
    const url = RegistryUrl.parse(registryUrl);
    if (typeof url === 'string') throw new RegistryFault('REGISTRY_NOT_ALLOWED', `The registryUrl ${url}.`);
    if (!settings.allowedUrls.some((allowed) => allowed.covers(url))) {
      throw new RegistryFault('REGISTRY_NOT_ALLOWED', `The registryUrl ${url.remote} is not among the allowed URLs.`);
    }
    let registry = this.registries.get(url.remote);
    if (!registry) {
      const remote = new Remote(url, settings);
      const parent = resolve(this.settings.dataDir, 'mirrors');
      const mirror = new Mirror(remote, parent, settings.gitTimeout, () => {
        const open = Array.from(this.registries.values(), (known) => known.mirror);
        evictMirrors(parent, settings.maxMirrors, open).catch((err: unknown) =>
          log.warn({ err }, 'no mirror was evicted'),
        );
      });
      registry = { remote, mirror, blobs: new BlobReader(mirror) };
      this.registries.set(url.remote, registry);
    }
    return registry;
  }
}
