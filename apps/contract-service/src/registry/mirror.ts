import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readdir, rename, rm, utimes } from 'node:fs/promises';
import { join } from 'node:path';
import { CallerKey, FairSlots } from '@waypost/concurrency';
import { Problem } from '@waypost/problems';
import { blobsIn, treeIn, type Tree } from '@waypost/registry';
import { log } from '@waypost/service';
import { git, GitFailed } from './git.js';
import { registryUnavailable } from './registry-unavailable.js';
import type { Remote } from './remote.js';

/** A bare copy of a registry. It is only a cache: when it is damaged or has been evicted, it is made again. */
export class Mirror {
  readonly folder: string;
  /** One operation at a time, so that none meets a mirror that is being replaced. */
  private readonly turns = new FairSlots(1);

  constructor(
    private readonly remote: Remote,
    parent: string,
    private readonly timeoutMs: number,
    private readonly onCreated: () => void,
  ) {
    this.folder = join(parent, `${createHash('sha256').update(remote.url.remote).digest('hex').slice(0, 32)}.git`);
  }

  /** The full hash of a commit, given its beginning, or nothing if the registry has no such commit. */
  findCommit(hash: string): Promise<string | undefined> {
    return this.withRepair(() => this.fetchedCommit(hash));
  }

  readTree(commit: string): Promise<Tree> {
    return this.withRepair(async () => {
      await this.fetchedCommit(commit);
      const entries = String(await this.git(['ls-tree', '-r', '-l', '-z', commit])).split('\0');
      if (entries.some((entry) => /^[^\t]* BAD\t/.test(entry))) throw new GitFailed('A blob is missing.');
      return treeIn(entries);
    });
  }

  /** No blob may be named twice. */
  readBlobs(blobs: string[]): Promise<Buffer[]> {
    return this.withRepair(async () => {
      const contents = blobsIn(await this.git(['cat-file', '--batch'], `${blobs.join('\n')}\n`), blobs);
      return [...contents].map(([blob, content]) => {
        // git does not check this when it reads, and a verdict must never rest on damaged content.
        if (createHash('sha1').update(`blob ${content.length}\0`).update(content).digest('hex') !== blob)
          throw new GitFailed(`The blob ${blob} is damaged.`);
        return content;
      });
    });
  }

  private async fetchedCommit(hash: string): Promise<string | undefined> {
    const find = async (): Promise<string | undefined> => {
      const [found = '', type] = String(await this.git(['cat-file', '--batch-check'], `${hash}^{commit}\n`)).split(' ');
      // A branch may be named like a hash.
      return type === 'commit' && found.startsWith(hash) ? found : undefined;
    };
    return (await find()) ?? this.fetch().then(find);
  }

  /** A fetch mostly fails because of the server, and a new clone would only add to its load. */
  private async fetch(): Promise<void> {
    try {
      await this.remote.fetchInto(this.folder);
    } catch (cause) {
      if (cause instanceof GitFailed && cause.timedOut) throw cause;
      // Operations run one at a time, so a lock file is one that a killed git left behind.
      if ((await readdir(this.folder, { recursive: true })).some((path) => path.endsWith('.lock'))) throw cause;
      await this.git(['fsck', '--no-dangling', '--no-progress']);
      throw registryUnavailable(this.remote.url.remote, cause);
    }
  }

  evict(): Promise<void> {
    return this.enqueue(() => rm(this.folder, { recursive: true, force: true }));
  }

  private enqueue<Result>(operation: () => Promise<Result>): Promise<Result> {
    return this.turns.run(CallerKey.task('git'), operation);
  }

  private withRepair<Result>(operation: () => Promise<Result>): Promise<Result> {
    const queuedAt = Date.now();
    const attempt = async (): Promise<Result> => {
      if (Date.now() - queuedAt > this.timeoutMs / 2)
        throw new GitFailed('Earlier operations on the mirror took too long.');
      if (existsSync(this.folder)) {
        try {
          await utimes(this.folder, new Date(), new Date());
          return await operation();
        } catch (error) {
          if (error instanceof Problem || (error instanceof GitFailed && error.timedOut)) throw error;
          log.warn({ err: error, registry: this.remote.url.remote }, 'the mirror is being made again');
        }
      }
      await this.remake();
      return operation();
    };
    return this.enqueue(attempt).catch((cause: unknown) => {
      throw cause instanceof Problem ? cause : registryUnavailable(this.remote.url.remote, cause);
    });
  }

  /** The old mirror stays until the new one is whole, since the fault may have been the server's. */
  private async remake(): Promise<void> {
    const fresh = `${this.folder}.new`;
    await rm(fresh, { recursive: true, force: true });
    await mkdir(fresh, { recursive: true });
    await git(['init', '--quiet', '--bare', '--template=', fresh], { timeoutMs: this.timeoutMs });
    await this.remote.fetchInto(fresh).catch(async (error: unknown) => {
      await rm(fresh, { recursive: true, force: true });
      throw error;
    });
    await rm(this.folder, { recursive: true, force: true });
    await rename(fresh, this.folder);
    this.onCreated();
  }

  private git(args: string[], input?: string): Promise<Buffer> {
    return git(args, { timeoutMs: this.timeoutMs, environment: { GIT_DIR: this.folder }, input });
  }
}
