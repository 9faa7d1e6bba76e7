import { Inject, Injectable } from '@nestjs/common';
import { log, SETTINGS } from '@waypost/service';
import type { Settings } from '../settings.js';
import type { SearchIndex } from './index.entities.js';
import { IndexesRepository } from './indexes.repository.js';
import { OpenSearch, type AliasMove } from './opensearch.js';

/** So many failed documents never hold an alias back. */
const FEW_FAILURES = 10;
/** Judging a held index counts all its failed documents. */
const REJUDGE_MS = 10_000;

@Injectable()
export class AliasMover {
  private readonly judgedAt = new Map<string, number>();

  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly indexes: IndexesRepository,
    private readonly openSearch: OpenSearch,
  ) {}

  /** For an index that has just caught up. Gives whether an alias has moved. */
  async moveTo(index: SearchIndex, aliases: string[]): Promise<boolean> {
    if (!index.held && aliases.every((alias) => index.aliases.includes(alias))) return false;
    if (index.held && Date.now() - (this.judgedAt.get(aliases.join()) ?? 0) < REJUDGE_MS) return false;
    this.judgedAt.set(aliases.join(), Date.now());
    const existing = await this.openSearch.indexes();
    // An index that was deleted a moment ago may have come back, with only its last documents.
    if (!existing.some(({ uuid }) => uuid === index.uuid)) return false;

    const moves: AliasMove[] = [];
    let held: string | null = null;
    for (const alias of aliases) {
      const holders = existing.filter((found) => found.aliases.includes(alias)).map(({ name }) => name);
      const from = holders.filter((name) => name !== index.name);
      for (const holder of from) held ??= await this.reasonToHold(alias, index.name, holder);
      if (!held && holders.join() !== index.name) moves.push({ alias, from });
    }
    if (held !== index.held) await this.indexes.update(index.name, { held });
    if (moves.length === 0) return false;
    await this.openSearch.moveAliases(moves, index.name);
    log.info({ aliases: moves.map(({ alias }) => alias), index: index.name }, 'aliases are moved');
    return true;
  }

  private async reasonToHold(alias: string, index: string, holder: string): Promise<string | null> {
    if (!(await this.indexes.isOwn(holder)))
      return `The alias ${alias} is on ${holder}, which this host did not make. Remove it, or set another index-prefix.`;
    const { maxFailedPercent } = this.settings.searchitem.opensearch;
    const lacking = maxFailedPercent === 100 ? 0 : await this.indexes.failingOnlyIn(index, holder);
    if (lacking <= FEW_FAILURES || 100 * lacking <= maxFailedPercent * (await this.openSearch.count(holder)))
      return null;
    return `The alias ${alias} stays where it is, since ${lacking} of its documents fail in this index.`;
  }
}
