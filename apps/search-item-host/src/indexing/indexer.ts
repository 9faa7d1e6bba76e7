import { Injectable } from '@nestjs/common';
import { BackgroundLoops, Shutdown } from '@waypost/concurrency';
import { DatabaseSession } from '@waypost/database';
import { log } from '@waypost/service';
import { ChangeWatcher } from '../changes/change-watcher.js';
import { ChangesRepository } from '../changes/changes.repository.js';
import { AliasMover } from './alias-mover.js';
import { DocumentWriter } from './document-writer.js';
import { IndexKeeper } from './index-keeper.js';
import type { SearchIndex } from './index.entities.js';
import { IndexesRepository } from './indexes.repository.js';
import { IndexesService } from './indexes.service.js';
import { OpenSearch } from './opensearch.js';
import type { WantedIndex } from './wanted-index.js';

const TASK = 'indexing';
const PAUSE_MS = 1000;
const SURVEY_EVERY_MS = 2000;
const REST_AFTER_FAILURE_MS = 5000;

/** On one replica at a time, gives every index its turn. Two at once would only repeat each other's work. */
@Injectable()
export class Indexer {
  private readonly loop: { wake: () => void };
  private unwatch?: () => void;
  private readonly restingUntil = new Map<string, number>();
  /** Zero makes the next step begin with a survey. */
  private surveyedAt = 0;

  constructor(
    private readonly session: DatabaseSession,
    private readonly changes: ChangesRepository,
    private readonly watcher: ChangeWatcher,
    private readonly service: IndexesService,
    private readonly indexes: IndexesRepository,
    private readonly keeper: IndexKeeper,
    private readonly writer: DocumentWriter,
    private readonly aliases: AliasMover,
    private readonly openSearch: OpenSearch,
    private readonly shutdown: Shutdown,
    loops: BackgroundLoops,
  ) {
    this.loop = loops.add(TASK, PAUSE_MS, () => this.step());
    service.onRebuild(() => this.loop.wake());
  }

  private async step(): Promise<boolean> {
    if (this.shutdown.signal.aborted) return false;
    await this.noticeLostChanges();
    if (!(await this.leads())) return false;
    if (Date.now() - this.surveyedAt > SURVEY_EVERY_MS) await this.survey();
    const recorded = await this.indexes.all();
    let more = false;
    for (const index of recorded) {
      if ((this.restingUntil.get(index.name) ?? 0) > Date.now()) continue;
      this.restingUntil.delete(index.name);
      const turn = this.takeTurn(index, this.service.purposeOf(index, recorded));
      more = (await turn.catch((error: unknown) => this.rest(index, error))) || more;
    }
    return more || this.surveyedAt === 0;
  }

  /** Only the replica that indexes asks the database for changes. */
  private async leads(): Promise<boolean> {
    const leads = await this.session.leads(TASK);
    if (!leads) this.unwatch?.();
    this.unwatch = leads ? (this.unwatch ?? this.watcher.watch(() => this.loop.wake())) : undefined;
    return leads;
  }

  /** After a failover, the indexes may hold what the database has lost. Only a replica that has sent it can tell. */
  private async noticeLostChanges(): Promise<void> {
    const { peaks } = this.writer;
    for (const peak of peaks) {
      if ((await this.changes.standingOf(undefined, String(peak))) !== 'unknown') continue;
      await this.indexes.outdateAll();
      peaks.length = 0;
      log.warn('the database has lost changes that were indexed, so every index is replaced');
    }
    peaks.splice(0, peaks.length - 1);
  }

  /** A replica that cannot reach OpenSearch lets another one try. */
  private async survey(): Promise<void> {
    try {
      await this.keeper.survey();
      this.surveyedAt = Date.now();
    } catch (error) {
      await this.session.resign(TASK);
      for (const index of await this.indexes.all()) await this.noteProblem(index, error);
      throw error;
    }
  }

  /** Gives whether there is more to do. */
  private async takeTurn(index: SearchIndex, purpose?: WantedIndex): Promise<boolean> {
    if (index.uuid === null) {
      if (!purpose) return false;
      await this.openSearch.create(index.name, purpose.mapping);
      log.info({ index: index.name }, 'an index is created');
      this.surveyedAt = 0;
      return true;
    }
    const caughtUp = await this.writer.advance(index);
    if (caughtUp) await this.indexes.noteCaughtUp(index.name);
    if (caughtUp && purpose && (await this.aliases.moveTo(index, purpose.aliases))) this.surveyedAt = 0;
    const retried = await this.writer.retry(index);
    if (index.problem !== null) await this.indexes.update(index.name, { problem: null });
    // An outdated index may list the failure of a lost change, which stays due however often it is tried.
    return !caughtUp || (retried && index.fingerprint !== null);
  }

  private async rest(index: SearchIndex, error: unknown): Promise<boolean> {
    this.restingUntil.set(index.name, Date.now() + REST_AFTER_FAILURE_MS);
    this.surveyedAt = 0;
    if (await this.noteProblem(index, error))
      log.warn({ index: index.name, err: error }, 'writing to an index failed and will be retried');
    return true;
  }

  /** Gives whether it is a new one. */
  private async noteProblem({ name, problem: known }: SearchIndex, error: unknown): Promise<boolean> {
    const problem = error instanceof Error ? error.message : String(error);
    if (problem === known || this.shutdown.signal.aborted) return false;
    await this.indexes.update(name, { problem });
    return true;
  }
}
