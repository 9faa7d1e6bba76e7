import { amount, counter, entity, optional, primary, text, time, uuid, type Column, type RowOf } from './columns.js';
import type { Direction } from './directions.js';
import { status } from './message.entities.js';

export const direction: Column<Direction> = { type: 'text' };

export const CHANGE = {
  position: primary(counter),
  at: time,
  eventId: uuid,
  direction,
  bpId: text,
  messageId: uuid,
  /** Only the change of a message whose id was forgotten before the column existed has none. */
  messageType: optional(text),
  status,
  reason: optional(text),
};
export type StatusChange = RowOf<typeof CHANGE>;
export const StatusChangeEntity = entity('status_change', CHANGE);

/** A partner's waiting messages, counted by each statement that changes them, so that reading it costs the same for any backlog. */
export const TallyEntity = entity('tally', {
  bpId: primary(text),
  direction: primary(direction),
  /** The overdue ones are among them. */
  waiting: amount,
  overdue: amount,
  waitingBytes: amount,
  lastStoredAt: optional(time),
});

export const TRACKING_ENTITIES = [StatusChangeEntity, TallyEntity];
