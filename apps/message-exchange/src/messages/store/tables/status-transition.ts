import { TRANSITIONS, UNCOLLECTED, type Facts, type LifeEvent, type Status } from '../../transitions.js';
import { TABLES, type Direction } from './directions.js';

// Locks are taken in one order, which rules out deadlock: the inbound feed or the mailboxes, then messages by their key,
// then the feed of status changes, then tallies by partner.

/** A message whose status has changed. */
export interface Moved {
  status: Status;
}

const isAmong = (statuses: Status[], status: string): string => `${status} IN ('${statuses.join("', '")}')`;
export const isUncollected = (status = 'status'): string => isAmong(UNCOLLECTED, status);

const factsOf = (direction: Direction): Record<keyof Facts, string> => ({
  available: TABLES[direction].available,
  swept: 'm.swept',
  started: 'm.download_started',
  downloaded: 'm.downloaded_at IS NOT NULL',
  erased: 'm.erased_at IS NOT NULL',
  deliverable: direction === 'inbound' ? `m.scan_status IN ('NOT_SCANNED', 'NO_THREATS_FOUND')` : 'true',
  tracked: 'm.tracked',
});

/** The rows of the table of transitions for one event, each with its condition on a message `m`. */
function rowsFor(direction: Direction, event: LifeEvent): { condition: string; to: Status }[] {
  return TRANSITIONS.filter(({ on }) => on === event).map(({ from, when, to }) => {
    const wanted: Partial<Record<string, boolean>> = when;
    const facts = Object.entries(factsOf(direction))
      .filter(([fact]) => fact in when)
      .map(([fact, holds]) => (wanted[fact] ? holds : `NOT ${holds}`));
    return { condition: [isAmong(from, 'm.status'), ...facts].join(' AND '), to };
  });
}

/** Whether the event changes the status of a message `m`. */
export const changesStatus = (direction: Direction, event: LifeEvent): string =>
  `(${rowsFor(direction, event)
    .map(({ condition }) => condition)
    .join('\n OR ')})`;

/** The status of a message `m` after the event. */
export const statusAfter = (direction: Direction, event: LifeEvent): string =>
  `CASE ${rowsFor(direction, event)
    .map(({ condition, to }) => `WHEN ${condition} THEN '${to}'`)
    .join('\n')} ELSE m.status END`;

/** Counts new messages. The rows of `source` have `bp_id` and `size`. */
export const tallyInserted = (direction: Direction, source: string): string => `
  tallied AS (
    INSERT INTO tally (bp_id, direction, waiting, waiting_bytes, last_stored_at)
    SELECT bp_id, '${direction}', count(*), sum(size), now() FROM ${source} GROUP BY bp_id ORDER BY bp_id
    ON CONFLICT (bp_id, direction) DO UPDATE SET waiting = tally.waiting + excluded.waiting,
      waiting_bytes = tally.waiting_bytes + excluded.waiting_bytes, last_stored_at = excluded.last_stored_at
  )`;

/**
 * The common table expressions that update messages and record each change of status, in one commit.
 * `target` follows `FROM`, and locks the rows `m` to update. In `set`, `m` is the row as it was, and `target` has
 * what is `carried` over from that list.
 * `changed` has the rows as they are now, with `partner`, and `moved` those whose status is new.
 * The feed's row stays locked until the commit, so that its positions become visible in order.
 */
export function transition(direction: Direction, target: string, set: string, carried: string[] = []): string {
  const { name, owner, bpId } = TABLES[direction];
  const gain = (test: (status: string) => string): string => `((${test('status')})::int - (${test('was')})::int)`;
  return `
    target AS (
      SELECT m.${owner} AS owner, m.message_id AS id, ${['m.status AS was', ...carried].join(', ')} FROM ${target}
    ), changed AS (
      UPDATE ${name} m SET ${set} FROM target WHERE m.${owner} = target.owner AND m.message_id = target.id
      RETURNING m.message_id, m.message_type, m.status, m.reason, m.size, m.payload_key, was, ${bpId} AS partner
        ${direction === 'inbound' ? ', m.feed_positions, m.scan_status' : ''}
    ), moved AS (
      SELECT *, row_number() OVER () AS n FROM changed WHERE status <> was
    ), counter AS (
      UPDATE status_feed SET last_position = last_position + (SELECT count(*) FROM moved)
      WHERE id AND EXISTS (SELECT FROM moved) RETURNING last_position - (SELECT count(*) FROM moved) AS before
    ), listed AS (
      INSERT INTO status_change (position, direction, bp_id, message_id, message_type, status, reason)
      SELECT before + n, '${direction}', partner, message_id, message_type, status, reason FROM moved, counter
    ), tallied AS (
      INSERT INTO tally (bp_id, direction, waiting, overdue, waiting_bytes)
      SELECT partner, '${direction}', sum(${gain(isUncollected)}), sum(${gain((status) => `${status} = 'OVERDUE'`)}),
        sum(${gain(isUncollected)} * size)
      FROM moved, counter WHERE ${isUncollected()} OR ${isUncollected('was')} GROUP BY partner ORDER BY partner
      ON CONFLICT (bp_id, direction) DO UPDATE SET waiting = tally.waiting + excluded.waiting,
        overdue = tally.overdue + excluded.overdue, waiting_bytes = tally.waiting_bytes + excluded.waiting_bytes
    )`;
}
