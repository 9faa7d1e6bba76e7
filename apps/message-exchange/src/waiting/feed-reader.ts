import { Injectable } from '@nestjs/common';
import { CallerKey, type Wait } from '@waypost/concurrency';
import { CHANGES, FEED } from '../messages/store/listing/arrival.repository.js';
import { PositionRepository, type FeedTable } from '../messages/store/listing/position.repository.js';
import { PoolShares } from '../messages/store/tables/pool-shares.js';
import { problem } from '../problems.js';
import { WaitingPolls } from './waiting-polls.js';

/** Reads either feed from a client's cursor. To clients, a position is `<name of the feed>-<number>`. */
@Injectable()
export class FeedReader {
  constructor(
    private readonly positions: PositionRepository,
    private readonly waitingPolls: WaitingPolls,
    private readonly shares: PoolShares,
  ) {}

  async read<Entry extends { position: string }>(
    feed: FeedTable,
    cursor: string | undefined,
    caller: CallerKey,
    wait: Wait | undefined,
    listAfter: (position: string) => Promise<Entry[]>,
  ): Promise<Entry[]> {
    const [givenName, after = '0'] = cursor?.split('-') ?? [];
    // A cursor from another exchange, or from commits that a failover or a restore has lost, must not pass unnoticed.
    const checkedName = async (): Promise<string> => {
      const { name, reached } = await this.positions.head(feed, after);
      if ((givenName ?? name) !== name || !reached) throw problem('UNKNOWN_POSITION');
      return name;
    };
    const name = await checkedName();
    const entries = await this.waitingPolls.lookUntilFound(feed === 'feed' ? FEED : CHANGES, wait, () =>
      this.shares.feeds.run(caller, () => listAfter(after)),
    );
    // The database may have failed over during the wait.
    if (wait) await checkedName();
    return entries.map((entry) => ({ ...entry, position: `${name}-${entry.position}` }));
  }
}
