import { Inject, Injectable } from '@nestjs/common';
import { log, SETTINGS } from '@waypost/service';
import type { Settings } from '../settings.js';
import type { SearchIndex } from './index.entities.js';
import { IndexesRepository } from './indexes.repository.js';
import { IndexesService } from './indexes.service.js';
import { OpenSearch, type ExistingIndex } from './opensearch.js';

/** Keeps the recorded indexes in line with the settings and with OpenSearch. It starts from what is there, so it may be cut short. */
@Injectable()
export class IndexKeeper {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly service: IndexesService,
    private readonly indexes: IndexesRepository,
    private readonly openSearch: OpenSearch,
  ) {}

  async survey(): Promise<void> {
    await this.service.addMissing();
    // Before the records, since an index is recorded before it is created.
    const existing = (await this.openSearch.indexes()).filter(({ name }) => this.hasOwnPrefix(name));
    const [recorded, kept] = [await this.indexes.all(), new Set<string>()];
    for (const index of recorded) {
      const found = existing.find(({ name }) => name === index.name);
      if (await this.review(index, found, this.isNeeded(index, recorded, found))) kept.add(index.name);
      else await this.indexes.remove(index.name);
    }
    for (const { name: index } of existing.filter((found) => !kept.has(found.name) && !this.isServing(found))) {
      if (!(await this.indexes.isOwn(index))) continue;
      await this.openSearch.delete(index).then(
        () => log.info({ index }, 'an index is deleted'),
        (error: unknown) => log.warn({ index, err: error }, 'an index cannot be deleted'),
      );
    }
  }

  /**
   * Gives whether the index stays. One that is not needed stays in step for a while, for the searches that have found it,
   * and for a replica with other settings during a rolling upgrade.
   */
  private async review(index: SearchIndex, found: ExistingIndex | undefined, isNeeded: boolean): Promise<boolean> {
    if (index.uuid !== null && index.uuid !== found?.uuid) {
      log.warn({ index: index.name }, 'an index is gone from OpenSearch');
      return false;
    }
    const retiredAt = isNeeded ? null : (index.retiredAt ?? new Date());
    if (retiredAt && Date.now() - retiredAt.getTime() > this.settings.searchitem.opensearch.retireAfter) return false;
    const { uuid = null, aliases = [] } = found ?? {};
    if (retiredAt !== index.retiredAt || uuid !== index.uuid || aliases.join() !== index.aliases.join())
      await this.indexes.update(index.name, { uuid, aliases, retiredAt });
    return true;
  }

  /** The indexes of a type that the settings no longer have are left to the operator. */
  private isNeeded(index: SearchIndex, recorded: SearchIndex[], found?: ExistingIndex): boolean {
    if (!this.service.wanted.some(({ type }) => type.originType === index.originType)) return !!found?.aliases.length;
    return this.service.purposeOf(index, recorded) !== undefined || (found !== undefined && this.isServing(found));
  }

  /** Another host's prefix may begin with this one, and its database may be a copy of ours. A type's name has no dash. */
  private hasOwnPrefix(name: string): boolean {
    return /^(.+)-[^-]+-v\d+\.\d+-\w{8}-\w{8}$/.exec(name)?.[1] === this.settings.searchitem.opensearch.indexPrefix;
  }

  private isServing({ aliases }: ExistingIndex): boolean {
    return this.service.wanted.some((wanted) => wanted.aliases.some((alias) => aliases.includes(alias)));
  }
}
