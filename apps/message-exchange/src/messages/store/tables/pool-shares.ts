import { Inject, Injectable } from '@nestjs/common';
import { FairSlots } from '@waypost/concurrency';
import { SETTINGS } from '@waypost/service';
import type { Settings } from '../../../settings.js';

/** How many of the pool's connections one caller can take with statements that it shares with nobody. */
@Injectable()
export class PoolShares {
  /** For one message's status. */
  readonly lookUps: FairSlots;
  /** A search that matches little can read many rows. */
  readonly searches: FairSlots;
  /** Searches for a text keep the database busy, so together they get one connection, and so one processor. */
  readonly textSearches: FairSlots;
  readonly feeds: FairSlots;
  /** For polls whose filters no single index answers. */
  readonly narrowPolls: FairSlots;
  /** For a mailbox's lock. */
  readonly waits: FairSlots;

  constructor(@Inject(SETTINGS) { datasource: { poolSize, timeout } }: Settings) {
    const third = Math.max(2, Math.floor(poolSize / 3));
    this.lookUps = new FairSlots(Infinity, { each: third, longestWaitMs: timeout });
    this.searches = new FairSlots(third, { each: third - 1, longestWaitMs: timeout });
    this.textSearches = new FairSlots(1, { longestWaitMs: timeout });
    this.feeds = new FairSlots(third, { longestWaitMs: timeout });
    this.narrowPolls = new FairSlots(third, { each: 1, longestWaitMs: timeout });
    this.waits = new FairSlots(third, { longestWaitMs: timeout });
  }
}
