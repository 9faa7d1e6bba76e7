import { Injectable } from '@nestjs/common';
import { Database, fromNow, writeStatement } from '@waypost/database';
import { Any } from 'typeorm';
import { LoosePayload } from '../../../payloads/loose-payload.entity.js';
import type { LifeEvent } from '../../transitions.js';
import { INBOUND_EVENT_WAITS, OUTBOUND_EVENT_WAITS } from '../tables/availability.js';
import { cleared } from '../tables/columns.js';
import { perDirection, TABLES, type Direction } from '../tables/directions.js';
import {
  DESCRIPTION,
  FATE,
  FeedEntryEntity,
  FILE,
  OUTBOUND_DESCRIPTION,
  RECEIVERS,
  SENDER,
} from '../tables/message.entities.js';
import { changesStatus, isUncollected, statusAfter, transition, type Moved } from '../tables/status-transition.js';
import { shortestOf, timeOf, type TimeByType } from '../tables/times-by-type.js';
import { StatusChangeEntity } from '../tables/tracking.entities.js';

/** Each method deals with this many rows at most. */
export const BATCH = 500;

const EVENT_WAITS = { outbound: OUTBOUND_EVENT_WAITS, inbound: INBOUND_EVENT_WAITS };
/** The status document outlives the payload, and needs the rest of the description. */
const EMPTIED = { outbound: { metadata: null, eventOrder: null, avroEventOrder: null }, inbound: {} };
/** Also what a withdrawal, or the sweep of the previous release, has left behind. */
const FORGOTTEN = {
  outbound: { ...cleared({ ...OUTBOUND_DESCRIPTION, ...FILE }), ...EMPTIED.outbound },
  inbound: { ...cleared({ ...DESCRIPTION, ...FILE }), threat: null },
};

/** Locks the first messages `m` that the table by status lists under `entries`, and that meet the condition. */
function firstListed(direction: Direction, entries: string, order: string, condition: string): string {
  const { name, byStatus, owner } = TABLES[direction];
  return `(SELECT ${owner} AS holder, message_id AS listed FROM ${byStatus} WHERE ${entries} ORDER BY ${order} LIMIT ${BATCH}) due,
    ${name} m WHERE m.${owner} = holder AND m.message_id = listed AND ${condition} FOR UPDATE OF m SKIP LOCKED`;
}

function report(direction: Direction, event: LifeEvent, entries: string, order: string): string {
  const target = firstListed(direction, entries, order, changesStatus(direction, event));
  return `WITH ${transition(direction, target, `status = ${statusAfter(direction, event)}`)} SELECT status FROM moved`;
}

const REPORT_EXPIRED = perDirection((direction) =>
  writeStatement<[], Moved>(
    `report-expired-${direction}`,
    report(direction, 'expire', `ended_at IS NOT NULL AND ${isUncollected()}`, 'ended_at'),
  ),
);
const REPORT_OVERDUE = perDirection((direction) => {
  const entries = `status = 'WAITING' AND stored_at <= now() - ${shortestOf('$1')}
    AND stored_at <= now() - ${timeOf('$1', 'message_type')} AND ended_at IS NULL`;
  return writeStatement<[after: TimeByType], Moved>(
    `report-overdue-${direction}`,
    report(direction, 'wait too long', entries, 'stored_at'),
  );
});

const REPORT_UNANSWERED = perDirection((direction) =>
  writeStatement<[], Moved>(
    `report-unanswered-${direction}`,
    report(direction, 'miss its receipt', 'receipt_due_at <= now()', 'receipt_due_at'),
  ),
);

/** What time does to a message, in this order: it is overdue or unanswered, it expires, its status is forgotten, and then its id. */
@Injectable()
export class ExpiryRepository {
  constructor(private readonly database: Database) {}

  reportOverdue(direction: Direction, after: TimeByType): Promise<Moved[]> {
    return this.database.run(REPORT_OVERDUE[direction], after);
  }

  reportUnanswered(direction: Direction): Promise<Moved[]> {
    return this.database.run(REPORT_UNANSWERED[direction]);
  }

  /** The same commit that empties a row lists its payload for removal, so that a crash leaves no orphan. */
  emptyExpired(direction: Direction): Promise<number> {
    return this.database.transaction(async (manager) => {
      const result = await manager
        .createQueryBuilder()
        .update(TABLES[direction].entity, {
          swept: true,
          bytes: null,
          traceparent: null,
          ...EMPTIED[direction],
        })
        .where(expiredFor(0, direction, `NOT swept AND NOT ${EVENT_WAITS[direction]}`))
        .returning(direction === 'inbound' ? 'payload_key, feed_positions' : 'payload_key')
        .execute();
      const rows = result.raw as { payload_key: string | null; feed_positions?: string[] }[];
      const loose = rows.flatMap(({ payload_key: key }) =>
        key ? [{ key, abandoned: true, sweepAfter: fromNow(0) }] : [],
      );
      await manager.insert(LoosePayload, loose);
      await manager.delete(FeedEntryEntity, { position: Any(rows.flatMap((row) => row.feed_positions ?? [])) });
      return rows.length;
    });
  }

  /** Apart from the emptying, since a replica of the previous release may have done that. */
  reportExpired(direction: Direction): Promise<Moved[]> {
    return this.database.run(REPORT_EXPIRED[direction]);
  }

  async forgetStatuses(direction: Direction, retentionMs: number): Promise<number | undefined> {
    const ended = `ended_at <= ${fromNow(-retentionMs)()} AND NOT ${isUncollected()}`;
    const due = `ctid = ANY (ARRAY(SELECT m.ctid FROM ${firstListed(direction, ended, 'ended_at', 'swept')}))`;
    const values = { ...cleared({ ...FATE, ...SENDER, ...RECEIVERS }), ...FORGOTTEN[direction], status: 'FORGOTTEN' };
    const { entity } = TABLES[direction];
    return (
      await this.database.write((manager) => manager.createQueryBuilder().update(entity, values).where(due).execute())
    ).affected;
  }

  async forgetIds(direction: Direction, retentionMs: number): Promise<number | null | undefined> {
    const [{ entity }, due] = [
      TABLES[direction],
      expiredFor(retentionMs, direction, `swept AND NOT ${isUncollected()}`),
    ];
    return (
      await this.database.write((manager) => manager.createQueryBuilder().delete().from(entity).where(due).execute())
    ).affected;
  }

  /** Changes are in the order of their times, so only the first ones are looked at. One whose event waits stays. */
  async forgetChanges(retentionMs: number): Promise<number | null | undefined> {
    const due = `position = ANY (ARRAY(SELECT position FROM status_change ORDER BY position LIMIT ${BATCH}))
      AND at <= ${fromNow(-retentionMs)()}
      AND NOT EXISTS (SELECT FROM relay r WHERE r.event = 'status' AND r.configured AND r.position < status_change.position)`;
    return (
      await this.database.write((manager) =>
        manager.createQueryBuilder().delete().from(StatusChangeEntity).where(due).execute(),
      )
    ).affected;
  }
}

function expiredFor(ms: number, direction: Direction, condition: string): string {
  return `ctid = ANY (ARRAY(
    SELECT ctid FROM ${TABLES[direction].name} WHERE ${condition} AND expires_at <= ${fromNow(-ms)()}
    ORDER BY expires_at LIMIT ${BATCH} FOR UPDATE SKIP LOCKED))`;
}
