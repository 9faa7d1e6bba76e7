import { Injectable } from '@nestjs/common';
import { Database, readStatement, writeStatement } from '@waypost/database';
import type { Backlog } from '../../../backlog-metrics.js';
import { mergedByType } from '../listing/of-types.js';
import { backlogOf } from '../tables/backlog.js';
import { select } from '../tables/columns.js';
import { perDirection, type Direction } from '../tables/directions.js';
import { CHANGE, type StatusChange } from '../tables/tracking.entities.js';
import { Outbox } from './outbox.js';

export interface ChangeQuery {
  direction: Direction;
  bpId?: string;
  /** Without it, all types. */
  types?: string[];
  size: number;
}

const changesWhere = (condition: string, order = 'position'): string =>
  `SELECT ${select(CHANGE)} FROM status_change m WHERE ${condition} ORDER BY ${order} LIMIT $1`;

type Values = [size: number, after: string, direction: Direction];

const OF_ALL = readStatement<Values, StatusChange>('list-changes', changesWhere('position > $2 AND direction = $3'));
const OF_PARTNER = readStatement<[...Values, bpId: string, types: string[] | undefined], StatusChange>(
  'list-changes-of-partner',
  changesWhere('position > $2 AND direction = $3 AND bp_id = $4 AND ($5::text[] IS NULL OR message_type = ANY ($5))'),
);
/** Each direction has an index by type, which a plan can use only if it knows the direction. */
const OF_TYPES = perDirection((direction) =>
  readStatement<[size: number, after: string, types: string[]], StatusChange>(
    `list-${direction}-changes-of-types`,
    mergedByType('$3', (ofType, order) => changesWhere(`${ofType} AND direction = '${direction}'`, order)),
  ),
);
const UNRELAYED = `position > (SELECT position FROM relay WHERE event = 'status')`;
const TAKE = readStatement<[limit: number], StatusChange>('take-status-events', changesWhere(UNRELAYED));
const BACKLOG = backlogOf('status-events', `status_change WHERE ${UNRELAYED}`, 'at');

/** The position moves only if it still holds the event that was sent, which a failover may have lost meanwhile. */
const ACKNOWLEDGE = writeStatement<[position: string | undefined, eventId: string | undefined]>(
  'acknowledge-status-events',
  `
  UPDATE relay SET position = greatest(position, $1)
  WHERE event = 'status' AND EXISTS (SELECT FROM status_change WHERE position = $1 AND event_id = $2)`,
);

/** The feed of status changes, which applications read and the relay sends. */
@Injectable()
export class StatusChangeOutbox extends Outbox<StatusChange> {
  constructor(database: Database) {
    super('status', database, 'status_feed');
  }

  list({ direction, bpId, types, size }: ChangeQuery, after: string): Promise<StatusChange[]> {
    if (bpId !== undefined) return this.database.run(OF_PARTNER, size, after, direction, bpId, types);
    return types
      ? this.database.run(OF_TYPES[direction], size, after, types)
      : this.database.run(OF_ALL, size, after, direction);
  }

  take(limit: number): Promise<StatusChange[]> {
    return this.database.run(TAKE, limit);
  }

  acknowledge(changes: StatusChange[]): Promise<unknown> {
    return this.database.run(ACKNOWLEDGE, changes.at(-1)?.position, changes.at(-1)?.eventId);
  }

  async backlog(): Promise<Backlog | undefined> {
    return (await this.database.run(BACKLOG))[0];
  }
}
