import { randomBytes } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { Database, readStatement, writeStatement } from '@waypost/database';
import { MoreThan } from 'typeorm';
import { changesOfType } from '../changes/changes.repository.js';
import { FailedDocument, SearchIndex } from './index.entities.js';
import type { WantedIndex } from './wanted-index.js';

export interface Lag {
  name: string;
  /** Changes that have not been sent, counted up to a limit. */
  behind: number;
  /** How long the oldest of them has waited for this index. */
  lagSeconds: number;
  failed: number;
}

const UNSENT = changesOfType('i.origin_type', 'i.position');

const NOTE_EVERY = `interval '10 seconds'`;
const NOTE_CAUGHT_UP = writeStatement<[index: string]>(
  'note-caught-up',
  `UPDATE search_index SET caught_up_at = now() WHERE name = $1 AND caught_up_at < now() - ${NOTE_EVERY}`,
);

/** An object that keeps changing has only a recent change, so the lag also counts from when the index last caught up. */
const LAGS = readStatement<[mostCounted: number], Lag>(
  'index-lags',
  `
  SELECT name, (SELECT count(*)::int FROM (SELECT FROM ${UNSENT} LIMIT $1) unsent) AS behind,
    coalesce((SELECT extract(epoch FROM now() - least(greatest(changed_at, caught_up_at), caught_up_at + ${NOTE_EVERY})) FROM ${UNSENT}
      ORDER BY origin_type, position LIMIT 1), 0)::int AS "lagSeconds",
    (SELECT count(*)::int FROM failed_document WHERE index_name = name) AS failed
  FROM search_index i`,
);

const FAILING_ONLY_IN = readStatement<[index: string, other: string], { count: number }>(
  'failing-only-in',
  `
  SELECT count(*)::int FROM failed_document f WHERE index_name = $1
    AND NOT EXISTS (SELECT FROM failed_document WHERE index_name = $2 AND origin_id = f.origin_id)`,
  { indexesOnly: false },
);

const FEED_NAME = readStatement<[], { name: string }>('feed-name', 'SELECT name FROM change_feed', {
  indexesOnly: false,
});

@Injectable()
export class IndexesRepository {
  constructor(private readonly database: Database) {}

  /** The newest first. */
  all(): Promise<SearchIndex[]> {
    return this.database.read((manager) => manager.find(SearchIndex, { order: { createdAt: 'DESC' } }));
  }

  /** Whether this database has asked for the index, even if it no longer has a record of it. */
  async isOwn(name: string): Promise<boolean> {
    return name.includes(await this.mark());
  }

  async add({
    type: { originType, majorVersion, minorVersion, fields },
    aliases,
    metadata,
    fingerprint,
  }: WantedIndex): Promise<void> {
    const name = `${aliases[0]}.${minorVersion}${await this.mark()}${randomBytes(4).toString('hex')}`;
    await this.database.write((manager) =>
      manager.insert(SearchIndex, { name, originType, majorVersion, minorVersion, fields, metadata, fingerprint }),
    );
  }

  async update(
    name: string,
    change: Partial<Pick<SearchIndex, 'uuid' | 'aliases' | 'problem' | 'held' | 'retiredAt'>>,
  ): Promise<void> {
    await this.database.write((manager) => manager.update(SearchIndex, name, change));
  }

  async remove(name: string): Promise<void> {
    await this.database.write((manager) => manager.delete(SearchIndex, name));
  }

  async noteCaughtUp(name: string): Promise<void> {
    await this.database.run(NOTE_CAUGHT_UP, name);
  }

  async outdateAll(): Promise<void> {
    await this.database.write((manager) => manager.updateAll(SearchIndex, { fingerprint: null }));
  }

  lags(mostCounted: number): Promise<Lag[]> {
    return this.database.run(LAGS, mostCounted);
  }

  failedDocuments(index: string, after: string, size: number): Promise<FailedDocument[]> {
    return this.database.read((manager) =>
      manager.find(FailedDocument, { where: { index, id: MoreThan(after) }, order: { id: 'ASC' }, take: size }),
    );
  }

  /** How many documents have failed in one index, and not in the other. */
  async failingOnlyIn(index: string, other: string): Promise<number> {
    return (await this.database.run(FAILING_ONLY_IN, index, other))[0]?.count ?? 0;
  }

  private async mark(): Promise<string> {
    return `-${(await this.database.run(FEED_NAME))[0]?.name ?? ''}-`;
  }
}
