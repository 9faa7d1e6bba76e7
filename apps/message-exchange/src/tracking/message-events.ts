import type { AuditEntry } from '../audit/audit.entity.js';
import type { StatusRow } from '../messages/store/searching/status.repository.js';
import type { Direction } from '../messages/store/tables/directions.js';

export const EVENT_ACTIONS = ['STORED', 'DOWNLOADED', 'ACKNOWLEDGED', 'REJECTED', 'WITHDRAWN', 'ERASED'] as const;
type Action = (typeof EVENT_ACTIONS)[number];

export interface RecordedEvent {
  action: Action;
  at: Date;
  subject?: string;
  name?: string;
  /** The subject that put this event's audit entry back after a restore, and on whose word it rests. */
  restoredBy?: string;
}

const PARTNERS_OWN: Record<Direction, Action[]> = {
  outbound: ['DOWNLOADED', 'ACKNOWLEDGED', 'REJECTED'],
  inbound: ['STORED'],
};

function eventOf(action: Action, at?: Date | null, subject?: string | null, name?: string | null): RecordedEvent[] {
  return at ? [{ action, at, subject: subject ?? undefined, name: name ?? undefined }] : [];
}

function removalOf(action: Action, entry?: AuditEntry): RecordedEvent[] {
  return eventOf(action, entry?.at, entry?.subject, entry?.name).map((event) => ({
    ...event,
    restoredBy: entry?.restoredBy ?? undefined,
  }));
}

/** Oldest first. Who withdrew or erased a message is in the audit list. */
export function eventsOf(row: StatusRow, removals: AuditEntry[]): RecordedEvent[] {
  const withdrawal = removals.find(({ action }) => action === 'WITHDRAWN' && row.status === 'WITHDRAWN');
  const erasure = removals.find(({ action }) => action === 'ERASED');
  return [
    ...eventOf('STORED', row.storedAt, row.storedBy, row.storedByName),
    ...eventOf('DOWNLOADED', row.downloadedAt, row.downloadedBy, row.downloadedByName),
    ...eventOf(
      row.status === 'REJECTED' ? 'REJECTED' : 'ACKNOWLEDGED',
      row.answeredAt,
      row.answeredBy,
      row.answeredByName,
    ),
    ...removalOf('WITHDRAWN', withdrawal),
    ...(row.erasedAt && erasure ? removalOf('ERASED', erasure) : eventOf('ERASED', row.erasedAt)),
  ].sort((one, other) => one.at.getTime() - other.at.getTime());
}

/** A partner learns when something was done inside, and never by whom. */
export function forPartner(direction: Direction, events: RecordedEvent[]): RecordedEvent[] {
  return events.map((event) =>
    PARTNERS_OWN[direction].includes(event.action) ? event : { action: event.action, at: event.at },
  );
}
