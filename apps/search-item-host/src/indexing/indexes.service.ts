import { Inject, Injectable } from '@nestjs/common';
import { CallerKey, FairSlots } from '@waypost/concurrency';
import { SETTINGS } from '@waypost/service';
import type { z } from 'zod';
import { IndexTypes } from '../index-types/index-types.js';
import { problem } from '../problems.js';
import type { Settings } from '../settings.js';
import type { SearchIndex } from './index.entities.js';
import type { failurePage, IndexInput, IndexStatus } from './index.requests.js';
import { IndexesRepository } from './indexes.repository.js';
import { wantedIndex, type WantedIndex } from './wanted-index.js';

const MOST_FAILURES_LISTED = 1000;

/** Which indexes there should be, and how they stand. It needs only the database, so any replica answers at any time. */
@Injectable()
export class IndexesService {
  readonly wanted: WantedIndex[];
  private readonly isOn: boolean;
  /** Counting what an index lacks can read millions of entries. */
  private readonly counts = new FairSlots(2, { each: 1, longestWaitMs: 10_000 });
  private rebuildAsked?: () => void;

  constructor(
    @Inject(SETTINGS) { searchitem: { opensearch } }: Settings,
    private readonly indexTypes: IndexTypes,
    private readonly indexes: IndexesRepository,
  ) {
    this.isOn = opensearch.url !== undefined;
    this.wanted = indexTypes.all.map((type) =>
      wantedIndex(type, type === indexTypes.find(type.originType), opensearch.indexPrefix),
    );
  }

  /** What an index is for, if it is the newest of its kind. `recorded` has the newest first. */
  purposeOf(index: SearchIndex, recorded: SearchIndex[]): WantedIndex | undefined {
    const isNewest = index === recorded.find(({ fingerprint }) => fingerprint === index.fingerprint);
    return isNewest ? this.wanted.find(({ fingerprint }) => fingerprint === index.fingerprint) : undefined;
  }

  addMissing(): Promise<void> {
    return this.addUnless(this.wanted, () => true);
  }

  /** An index that is still being filled counts as the new one, so asking twice does no harm. */
  async rebuild({ type }: IndexInput<'rebuild'>): Promise<void> {
    this.refuseIfOff();
    this.indexTypes.known(type, 'Query');
    const ofType = this.wanted.filter((wanted) => wanted.type.originType === type);
    await this.addUnless(ofType, (newest) => stateOf(newest) === 'FILLING');
    this.rebuildAsked?.();
  }

  /** Calls back whenever this replica is asked for a rebuild. */
  onRebuild(listener: () => void): void {
    this.rebuildAsked = listener;
  }

  async statuses(mostCounted = 10_000_000): Promise<IndexStatus[]> {
    this.refuseIfOff();
    const recorded = await this.indexes.all();
    const lags = await this.counts.run(CallerKey.task(`counting up to ${mostCounted}`), () =>
      this.indexes.lags(mostCounted),
    );
    return recorded
      .toReversed()
      .sort((one, other) => one.originType.localeCompare(other.originType) || one.majorVersion - other.majorVersion)
      .map((index) => {
        const { name, originType: type, majorVersion, minorVersion, aliases } = index;
        const lag = { behind: 0, lagSeconds: 0, failed: 0, ...lags.find((counted) => counted.name === name) };
        const problem = index.problem ?? index.held ?? undefined;
        return { name, type, majorVersion, minorVersion, state: stateOf(index), aliases, ...lag, problem };
      });
  }

  async failures({ name, after = '', size }: IndexInput<'failures'>): Promise<z.output<typeof failurePage>> {
    this.refuseIfOff();
    if (!(await this.indexes.all()).some((index) => index.name === name))
      throw problem('NOT_FOUND', `There is no index ${name}.`);
    const limit = Math.min(size, MOST_FAILURES_LISTED);
    const found = await this.indexes.failedDocuments(name, after, limit + 1);
    const documents = found.slice(0, limit).map(({ id, version, cause, attempts, retryAt }) => ({
      id,
      version,
      cause,
      attempts,
      retryAt: retryAt.toJSON(),
    }));
    return { documents, next: found.length > limit ? documents.at(-1)?.id : undefined };
  }

  private async addUnless(all: WantedIndex[], suffices: (newest: SearchIndex) => boolean): Promise<void> {
    const recorded = await this.indexes.all();
    for (const wanted of all) {
      const newest = recorded.find(({ fingerprint }) => fingerprint === wanted.fingerprint);
      if (!newest || !suffices(newest)) await this.indexes.add(wanted);
    }
  }

  private refuseIfOff(): void {
    if (!this.isOn) throw problem('INDEXING_OFF');
  }
}

function stateOf({ retiredAt, held, aliases }: SearchIndex): IndexStatus['state'] {
  return retiredAt ? 'RETIRED' : held ? 'HELD' : aliases.length > 0 ? 'LIVE' : 'FILLING';
}
