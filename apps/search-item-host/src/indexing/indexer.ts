import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { DatabaseSession } from '@waypost/database';
import { BackgroundLoop, log, Shutdown } from '@waypost/service';
import { ChangeWatcher } from '../changes/change-watcher.js';
import { ChangesRepository } from '../changes/changes.repository.js';
import { DocumentWriter } from './document-writer.js';
import { IndexKeeper } from './index-keeper.js';
import type { SearchIndex } from './index.entities.js';
import { IndexesRepository } from './indexes.repository.js';
import { IndexesService } from './indexes.service.js';
import type { ExistingIndex } from './opensearch.js';
import type { WantedIndex } from './wanted-index.js';

const TASK = 'indexing';
const PAUSE_MS = 1000;
const SURVEY_EVERY_MS = 3000;
const REST_AFTER_FAILURE_MS = 5000;

/** On one replica at a time, gives every index its turn. Two at once would only repeat each other's work. */
@Injectable()
export class Indexer implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly loop = new BackgroundLoop(TASK, PAUSE_MS, () => this.step());
  private readonly restingUntil = new Map<string, number>();
  /** What OpenSearch has. It is dropped when an index is created or an alias moves. */
  private survey?: { at: number; existing: ExistingIndex[] };

  constructor(
    private readonly session: DatabaseSession,
    private readonly changes: ChangesRepository,
    private readonly watcher: ChangeWatcher,
    private readonly service: IndexesService,
    private readonly indexes: IndexesRepository,
    private readonly keeper: IndexKeeper,
    private readonly writer: DocumentWriter,
    private readonly shutdown: Shutdown,
  ) {}

  onApplicationBootstrap(): void {
    this.loop.start();
  }

  onModuleDestroy(): Promise<void> {
    return this.loop.stop();
  }

  private async step(): Promise<boolean> {
    if (this.shutdown.signal.aborted || !(await this.session.leads(TASK))) return false;
    const head = await this.changes.head();
    let recorded = await this.indexes.all();
    if (Date.now() - (this.survey?.at ?? 0) > SURVEY_EVERY_MS || recorded.some((index) => this.awaitsCreation(index))) {
      await this.takeSurvey();
      recorded = await this.indexes.all();
    }
    const existing = this.survey?.existing ?? [];
    let more = false;
    for (const index of recorded) {
      if ((this.restingUntil.get(index.name) ?? 0) > Date.now()) continue;
      this.restingUntil.delete(index.name);
      const turn = this.takeTurn(index, this.service.purposeOf(index, recorded), existing);
      more = (await turn.catch((error: unknown) => this.rest(index, error))) || more;
    }
    if (!more) await this.watcher.untilMoved(head, PAUSE_MS);
    return true;
  }

  private awaitsCreation({ name, uuid }: SearchIndex): boolean {
    return uuid === null && (this.restingUntil.get(name) ?? 0) <= Date.now();
  }

  /** A replica that cannot reach OpenSearch lets another one try. */
  private async takeSurvey(): Promise<void> {
    try {
      this.survey = { at: Date.now(), existing: await this.keeper.survey() };
    } catch (error) {
      this.survey = undefined;
      await this.session.resign(TASK);
      for (const index of await this.indexes.all()) await this.noteProblem(index, error);
      throw error;
    }
  }

  /** Gives whether there is more to do. */
  private async takeTurn(
    index: SearchIndex,
    purpose: WantedIndex | undefined,
    existing: ExistingIndex[],
  ): Promise<boolean> {
    if (index.uuid === null) {
      if (purpose) await this.keeper.create(index, purpose);
      return true;
    }
    const caughtUp = await this.writer.advance(index);
    if (caughtUp && purpose && (await this.keeper.publish(index, purpose, existing))) this.survey = undefined;
    const retried = await this.writer.retry(index);
    if (index.problem !== null) await this.indexes.update(index.name, { problem: null });
    return !caughtUp || retried || !this.survey;
  }

  private async rest(index: SearchIndex, error: unknown): Promise<boolean> {
    this.restingUntil.set(index.name, Date.now() + REST_AFTER_FAILURE_MS);
    this.survey = undefined;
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
