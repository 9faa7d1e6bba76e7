import type { Database } from '@waypost/database';
import type { Backlog } from '../../../backlog-metrics.js';
import { Relay, type RelayedEvent } from '../tables/relay.entity.js';

/** Rows that were committed with their messages, and whose events wait for the broker. */
export abstract class Outbox<Row> {
  /** With `startsAtEndOf`, events begin with what that feed gets after their topic is set, not with its history. */
  constructor(
    readonly event: RelayedEvent,
    protected readonly database: Database,
    private readonly startsAtEndOf?: 'feed' | 'status_feed',
  ) {}

  /** The oldest, in order. */
  abstract take(limit: number): Promise<Row[]>;
  /** Records that the broker has the events of what was taken. */
  abstract acknowledge(rows: Row[]): Promise<unknown>;
  abstract backlog(): Promise<Backlog | undefined>;

  /** Writes only a change, so that a replica can start, and serve reads, while commits hang. */
  async setConfigured(configured: boolean): Promise<void> {
    const { event, startsAtEndOf } = this;
    const values = {
      configured,
      ...(startsAtEndOf && { position: () => `(SELECT last_position FROM ${startsAtEndOf})` }),
    };
    await this.database.write((manager) => manager.update(Relay, { event, configured: !configured }, values));
  }

  isConfigured(): Promise<boolean> {
    return this.database.read((manager) => manager.existsBy(Relay, { event: this.event, configured: true }));
  }
}
