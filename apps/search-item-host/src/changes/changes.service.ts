import { Inject, Injectable } from '@nestjs/common';
import {
  BackgroundLoops,
  CallerKey,
  CallerLimit,
  FairSlots,
  LongPolls,
  Shutdown,
  type Wait,
} from '@waypost/concurrency';
import { SETTINGS } from '@waypost/service';
import { IndexTypes } from '../index-types/index-types.js';
import { problem } from '../problems.js';
import type { Settings } from '../settings.js';
import { ChangeWatcher } from './change-watcher.js';
import type { ChangePage, ChangesInput } from './change.requests.js';
import { ChangesRepository } from './changes.repository.js';

const FORGET_BATCH = 1000;
const FORGET_PAUSE_MS = 10_000;
const READS_AT_ONCE = 3;

@Injectable()
export class ChangesService {
  private readonly limits: Settings['searchitem'];
  private readonly reads: FairSlots;
  private readonly polls: LongPolls;

  constructor(
    @Inject(SETTINGS) { searchitem, datasource }: Settings,
    private readonly indexTypes: IndexTypes,
    private readonly changes: ChangesRepository,
    private readonly watcher: ChangeWatcher,
    shutdown: Shutdown,
    loops: BackgroundLoops,
  ) {
    this.limits = searchitem;
    this.reads = new FairSlots(READS_AT_ONCE, { each: READS_AT_ONCE - 1, longestWaitMs: datasource.timeout });
    const { maxWaiting, deletionRetention } = searchitem.changes;
    const refusal = (): Error =>
      problem('TOO_MANY_WAITING_POLLS', `The limit of ${maxWaiting} waiting polls is reached.`);
    this.polls = new LongPolls(new CallerLimit(maxWaiting, refusal), shutdown);
    loops.add(
      'forgetting old deletions',
      FORGET_PAUSE_MS,
      async () => (await changes.forgetDeletions(deletionRetention, FORGET_BATCH)) === FORGET_BATCH,
    );
  }

  async list(input: ChangesInput, follower: CallerKey, wait?: Wait): Promise<ChangePage> {
    if (input.type !== undefined) this.indexTypes.known(input.type, 'Query');
    const look = (): Promise<ChangePage['changes']> => this.reads.run(follower, () => this.read(input));
    return { changes: await this.polls.lookUntilFound(this.watcher.watch, wait, look) };
  }

  /**
   * A follower that starts afresh passes through old changes, and needs no deletion from before its start. So the position
   * of an old change also says where the feed ended then. The check comes last, since deletions are forgotten meanwhile.
   */
  private async read({ type, after: cursor, size }: ChangesInput): Promise<ChangePage['changes']> {
    const [after = '0', since] = cursor?.split('-') ?? ['0', await this.changes.head()];
    const listed = await this.changes.list(type, after, Math.min(size, this.limits.maxPageSize));
    const standing = await this.changes.standingOf(type, after, since);
    if (standing) throw problem(standing === 'unknown' ? 'UNKNOWN_POSITION' : 'POSITION_EXPIRED');
    return listed.map(({ position, ageMs, version, ...object }) => ({
      position: since && ageMs > this.limits.changes.deletionRetention / 2 ? `${position}-${since}` : position,
      ...object,
      version: version ?? undefined,
      deleted: version === null,
    }));
  }
}
