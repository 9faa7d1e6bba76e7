import { Inject, Injectable } from '@nestjs/common';
import { log, SETTINGS } from '@waypost/service';
import type { Settings } from '../settings.js';
import type { SearchIndex } from './index.entities.js';
import { IndexesRepository } from './indexes.repository.js';
import { IndexesService } from './indexes.service.js';
import { OpenSearch, type ExistingIndex } from './opensearch.js';
import type { WantedIndex } from './wanted-index.js';

/** Searches that have found an index through its alias end within this time. */
const RETIRED_MS = 20_000;
/** So many failed documents never hold an alias back. */
const FEW_FAILURES = 10;

/** Creates indexes, moves their aliases and deletes them. Each step starts from what is there, so any may be cut short. */
@Injectable()
export class IndexKeeper {
  private readonly maxFailedPercent: number;
  private retiredSince = new Map<string, number>();

  constructor(
    @Inject(SETTINGS) { searchitem }: Settings,
    private readonly service: IndexesService,
    private readonly indexes: IndexesRepository,
    private readonly openSearch: OpenSearch,
  ) {
    this.maxFailedPercent = searchitem.opensearch.maxFailedPercent;
  }

  /** Asks for the indexes that the settings want, lets go of the rest, and gives what OpenSearch has. */
  async survey(): Promise<ExistingIndex[]> {
    await this.service.addMissing();
    // Before the records, since an index is recorded before it is created.
    const existing = await this.openSearch.indexes();
    const kept = new Set<string>();
    const recorded = await this.indexes.all();
    for (const index of recorded) {
      const found = existing.find(({ name }) => name === index.name);
      const isLost = index.uuid !== null && index.uuid !== found?.uuid;
      if (isLost) log.warn({ index: index.name }, 'an index is gone from OpenSearch');
      if (isLost || !this.isNeeded(index, recorded, found)) {
        await this.indexes.remove(index.name);
        continue;
      }
      kept.add(index.name);
      if (found && (index.uuid === null || found.aliases.join() !== index.aliases.join()))
        await this.indexes.update(index.name, { uuid: found.uuid, aliases: found.aliases });
    }
    await this.deleteRetired(existing.filter((index) => !kept.has(index.name) && !this.isServing(index)));
    return existing;
  }

  async create({ name }: SearchIndex, { mapping }: WantedIndex): Promise<void> {
    await this.openSearch.create(name, mapping);
    log.info({ index: name }, 'an index is created');
  }

  /** For an index that has just caught up. Gives whether an alias has moved. */
  async publish(index: SearchIndex, { aliases }: WantedIndex, existing: ExistingIndex[]): Promise<boolean> {
    const moves: { alias: string; from: string[] }[] = [];
    let held: string | null = null;
    for (const alias of aliases) {
      const holders = existing.filter((found) => found.aliases.includes(alias)).map(({ name }) => name);
      if (holders.join() === index.name) continue;
      const from = holders.filter((name) => name !== index.name);
      held = await this.reasonToHold(alias, index.name, from[0]);
      if (held) break;
      moves.push({ alias, from });
    }
    if (held !== index.held) await this.indexes.update(index.name, { held });
    // An index that was deleted a moment ago may have come back, with only its last documents.
    const moved = moves.length > 0 && (await this.openSearch.indexes()).some(({ uuid }) => uuid === index.uuid);
    if (moved) {
      await this.openSearch.moveAliases(moves, index.name);
      log.info({ aliases: moves.map(({ alias }) => alias), index: index.name }, 'aliases are moved');
    }
    return moved;
  }

  private async reasonToHold(alias: string, index: string, holder: string | undefined): Promise<string | null> {
    if (holder === undefined || this.maxFailedPercent === 100) return null;
    const lacking = await this.indexes.failingOnlyIn(index, holder);
    if (lacking <= FEW_FAILURES) return null;
    if (100 * lacking <= this.maxFailedPercent * (await this.openSearch.count(holder))) return null;
    return `The alias ${alias} stays where it is, since ${lacking} of its documents fail in this index.`;
  }

  /** The indexes of a type that the settings no longer have are left to the operator. */
  private isNeeded(index: SearchIndex, recorded: SearchIndex[], found?: ExistingIndex): boolean {
    if (!this.service.wanted.some(({ type }) => type.originType === index.originType)) return found !== undefined;
    return this.service.purposeOf(index, recorded) !== undefined || (found !== undefined && this.isServing(found));
  }

  private isServing({ aliases }: ExistingIndex): boolean {
    return this.service.wanted.some((wanted) => wanted.aliases.some((alias) => aliases.includes(alias)));
  }

  private async deleteRetired(unused: ExistingIndex[]): Promise<void> {
    const mark = unused.length > 0 ? await this.indexes.mark() : '';
    const own = unused.filter(({ name }) => name.includes(mark));
    this.retiredSince = new Map(own.map(({ name }) => [name, this.retiredSince.get(name) ?? Date.now()]));
    for (const [index, since] of this.retiredSince) {
      if (Date.now() - since < RETIRED_MS) continue;
      await this.openSearch.delete(index).then(
        () => log.info({ index }, 'an index is deleted'),
        (error: unknown) => log.warn({ index, err: error }, 'an index cannot be deleted'),
      );
      this.retiredSince.delete(index);
    }
  }
}
