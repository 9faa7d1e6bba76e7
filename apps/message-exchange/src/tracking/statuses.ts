import { Injectable } from '@nestjs/common';
import { CallerKey } from '@waypost/concurrency';
import { StatusRepository, type Search, type StatusRow } from '../messages/store/searching/status.repository.js';
import type { Direction, MessageKey } from '../messages/store/tables/directions.js';
import { PoolShares } from '../messages/store/tables/pool-shares.js';
import { problem } from '../problems.js';

@Injectable()
export class Statuses {
  constructor(
    private readonly store: StatusRepository,
    private readonly shares: PoolShares,
  ) {}

  async find(key: MessageKey): Promise<StatusRow> {
    const status = await this.shares.lookUps.run(
      key.bpId === undefined ? CallerKey.task('inbound statuses') : CallerKey.partner(key.bpId),
      () => this.store.find(key),
    );
    if (!status)
      throw problem('MESSAGE_NOT_FOUND', 'There is no message with this messageId, or its status is no longer kept.');
    return status;
  }

  search(direction: Direction, search: Search): Promise<StatusRow[]> {
    return this.store.search(direction, search);
  }
}
