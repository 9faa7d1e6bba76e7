import { Inject, Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { BackgroundLoop, FairSlots, SETTINGS, Shutdown } from '@waypost/service';
import { IndexTypes } from '../index-types/index-types.js';
import { problem } from '../problems.js';
import type { Settings } from '../settings.js';
import { ChangeWatcher } from './change-watcher.js';
import type { ChangePage, ChangesInput } from './change.requests.js';
import { ChangesRepository } from './changes.repository.js';

const FORGET_BATCH = 1000;
const FORGET_PAUSE_MS = 10_000;
const READS_AT_ONCE = 3;

export interface Follower {
  name: string;
  waitMs: number;
  gone: AbortSignal;
}

@Injectable()
export class ChangesService implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly limits: Settings['searchitem'];
  private readonly reads: FairSlots;
  private readonly waits = new Map<string, number>();
  private readonly forgetting = new BackgroundLoop(
    'forgetting old deletions',
    FORGET_PAUSE_MS,
    async () =>
      (await this.changes.forgetDeletions(this.limits.changes.deletionRetention, FORGET_BATCH)) === FORGET_BATCH,
  );

  constructor(
    @Inject(SETTINGS) { searchitem, datasource }: Settings,
    private readonly indexTypes: IndexTypes,
    private readonly changes: ChangesRepository,
    private readonly watcher: ChangeWatcher,
    private readonly shutdown: Shutdown,
  ) {
    this.limits = searchitem;
    this.reads = new FairSlots(READS_AT_ONCE, { each: READS_AT_ONCE - 1, longestWaitMs: datasource.timeout });
  }

  async list(input: ChangesInput, { name, waitMs, gone }: Follower): Promise<ChangePage> {
    if (input.type !== undefined) this.indexTypes.known(input.type, 'Query');
    for (const end = Date.now() + waitMs; ;) {
      const { head, changes } = await this.reads.run(name, () => this.read(input));
      if (changes.length > 0 || Date.now() >= end || gone.aborted || this.shutdown.signal.aborted) return { changes };
      await this.asWaitOf(name, () => this.watcher.untilMoved(head, end - Date.now(), gone));
    }
  }

  onApplicationBootstrap(): void {
    this.forgetting.start();
  }

  onModuleDestroy(): Promise<void> {
    return this.forgetting.stop();
  }

  /**
   * A follower that starts afresh passes through old changes, and needs no deletion from before its start. So the position
   * of an old change also says where the feed ended then. The check comes last, since deletions are forgotten meanwhile.
   */
  private async read({ type, after: cursor, size }: ChangesInput): Promise<ChangePage & { head: string }> {
    const head = await this.changes.head();
    const [after = '0', since] = cursor?.split('-') ?? ['0', head];
    const listed = await this.changes.list(type, after, Math.min(size, this.limits.maxPageSize));
    const standing = await this.changes.standingOf(type, after, since);
    if (standing) throw problem(standing === 'unknown' ? 'UNKNOWN_POSITION' : 'POSITION_EXPIRED');
    const changes = listed.map(({ position, ageMs, version, ...object }) => ({
      position: since && ageMs > this.limits.changes.deletionRetention / 2 ? `${position}-${since}` : position,
      ...object,
      version: version ?? undefined,
      deleted: version === null,
    }));
    return { head, changes };
  }

  private async asWaitOf(name: string, wait: () => Promise<void>): Promise<void> {
    const [count, { maxWaiting }] = [this.waits.get(name) ?? 0, this.limits.changes];
    if (count >= maxWaiting)
      throw problem('TOO_MANY_WAITING_POLLS', `The limit of ${maxWaiting} waiting polls is reached.`);
    this.waits.set(name, count + 1);
    await wait();
    const left = (this.waits.get(name) ?? 1) - 1;
    if (left > 0) this.waits.set(name, left);
    else this.waits.delete(name);
  }
}
