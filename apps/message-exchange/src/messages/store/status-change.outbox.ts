import { Injectable } from '@nestjs/common';
import { Database, indexedStatement, type Statement } from '@waypost/database';
import type { Backlog } from '../../backlog-metrics.js';
import { backlogOf } from './backlog.js';
import { select } from './columns.js';
import type { Direction } from './directions.js';
import { Outbox } from './outbox.js';
import { CHANGE, type StatusChange } from './tracking.entities.js';

export interface ChangeQuery {
  direction: Direction;
  bpId?: string;
  size: number;
}

const changesWhere = (condition: string): Statement<StatusChange> =>
  indexedStatement(`SELECT ${select(CHANGE)} FROM status_change m WHERE ${condition} ORDER BY m.position LIMIT $1`);

const OF_ALL = changesWhere('position > $2 AND direction = $3');
const OF_PARTNER = changesWhere('position > $2 AND direction = $3 AND bp_id = $4');
const UNRELAYED = `position > (SELECT position FROM relay WHERE event = 'status')`;
const TAKE = changesWhere(UNRELAYED);

/** The position moves only if it still holds the event that was sent, which a failover may have lost meanwhile. */
const ACKNOWLEDGE = indexedStatement(`
  UPDATE relay SET position = greatest(position, $1)
  WHERE event = 'status' AND EXISTS (SELECT FROM status_change WHERE position = $1 AND event_id = $2)`);

/** The feed of status changes, which applications read and the relay sends. */
@Injectable()
export class StatusChangeOutbox extends Outbox<StatusChange> {
  constructor(database: Database) {
    super('status', database, 'status_feed');
  }

  list({ direction, bpId, size }: ChangeQuery, after: string): Promise<StatusChange[]> {
    const values = [size, after, direction];
    return bpId === undefined ? this.database.run(OF_ALL, values) : this.database.run(OF_PARTNER, [...values, bpId]);
  }

  take(limit: number): Promise<StatusChange[]> {
    return this.database.run(TAKE, [limit]);
  }

  acknowledge(changes: StatusChange[]): Promise<unknown> {
    return this.database.run(ACKNOWLEDGE, [changes.at(-1)?.position, changes.at(-1)?.eventId]);
  }

  async backlog(): Promise<Backlog | undefined> {
    return (await this.database.run(backlogOf(`status_change WHERE ${UNRELAYED}`, 'at')))[0];
  }
}
