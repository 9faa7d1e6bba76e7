import { Injectable } from '@nestjs/common';
import { Caller } from '@waypost/auth';
import { CallerKey } from '@waypost/concurrency';
import { cursorBefore } from '../messages/store/searching/search-cursor.js';
import { readsByStatus, type Search } from '../messages/store/searching/search-sql.js';
import { StatusRepository, type StatusRow } from '../messages/store/searching/status.repository.js';
import type { Direction } from '../messages/store/tables/directions.js';
import { PoolShares } from '../messages/store/tables/pool-shares.js';
import { Teams } from '../teams/teams.js';

/** A search for a text reads about so many messages of each status in one step, and then lets other callers take theirs. */
const STEP_ROWS = 2000;

export type SearchRequest = Omit<Search, 'types'> & { messageType?: string };

export interface Matches {
  /** Newest first. */
  rows: StatusRow[];
  /** Where to go on, if the time ran out before `size` were found. */
  pausedAt?: string;
}

@Injectable()
export class Searches {
  constructor(
    private readonly store: StatusRepository,
    private readonly shares: PoolShares,
    private readonly teams: Teams,
  ) {}

  /** A search for a text has no index. It takes at least one step, and none after the deadline. */
  async find(
    direction: Direction,
    { messageType, ...request }: SearchRequest,
    caller: Caller,
    share: CallerKey,
    deadline: number,
  ): Promise<Matches> {
    const search = { ...request, types: this.teams.typesAmong(messageType, caller, 'see') };
    if (search.q === undefined || !readsByStatus(search))
      return { rows: await this.shares.searches.run(share, () => this.store.search(direction, search)) };
    const rows: StatusRow[] = [];
    for (let { after } = search; ;) {
      const rest = { ...search, after, size: search.size - rows.length };
      const step = await this.shares.textSearches.run(share, () => this.step(direction, rest));
      rows.push(...step.rows);
      after = step.pausedAt;
      if (after === undefined || rows.length === search.size) return { rows };
      if (performance.now() > deadline) return { rows, pausedAt: after };
    }
  }

  private async step(direction: Direction, search: Search): Promise<Matches> {
    const reach = await this.store.reachOf(direction, search, STEP_ROWS);
    const rows = await this.store.search(direction, { ...search, from: reach ?? search.from });
    return { rows, pausedAt: reach && cursorBefore(reach) };
  }
}
