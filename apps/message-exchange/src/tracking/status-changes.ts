import { Injectable } from '@nestjs/common';
import { Caller } from '@waypost/auth';
import type { Wait } from '@waypost/concurrency';
import { orNothing } from '@waypost/service';
import { Counter, Gauge } from 'prom-client';
import { CHANGES } from '../messages/store/listing/arrival.repository.js';
import { StatusChangeOutbox, type ChangeQuery } from '../messages/store/outboxes/status-change.outbox.js';
import { StatusRepository } from '../messages/store/searching/status.repository.js';
import { DIRECTIONS, type Direction } from '../messages/store/tables/directions.js';
import type { Moved } from '../messages/store/tables/status-transition.js';
import type { StatusChange } from '../messages/store/tables/tracking.entities.js';
import { STATUSES } from '../messages/transitions.js';
import { PartnerRepository } from '../partners/partner.repository.js';
import { Teams } from '../teams/teams.js';
import { ArrivalNotifier } from '../waiting/arrival-notifier.js';
import { FeedReader } from '../waiting/feed-reader.js';

const changes = new Counter({
  name: 'exchange_status_changes_total',
  help: 'Messages that have reached a status.',
  labelNames: ['direction', 'status'],
});
// A series that first appears at 1 shows no increase, and so would raise no alert.
for (const direction of DIRECTIONS) for (const status of STATUSES) changes.inc({ direction, status }, 0);

function reportCount(name: string, help: string, count: (direction: Direction) => Promise<number>): void {
  new Gauge({
    name,
    help,
    labelNames: ['direction'],
    async collect() {
      const counts = await Promise.all(DIRECTIONS.map((direction) => orNothing(count(direction))));
      DIRECTIONS.forEach((direction, index) => this.set({ direction }, counts[index] ?? NaN));
    },
  });
}

@Injectable()
export class StatusChanges {
  constructor(
    private readonly store: StatusChangeOutbox,
    private readonly reader: FeedReader,
    private readonly arrivals: ArrivalNotifier,
    private readonly teams: Teams,
    partners: PartnerRepository,
    statuses: StatusRepository,
  ) {
    reportCount('exchange_overdue_messages', 'Messages that are overdue now.', (direction) =>
      partners.countOverdue(direction),
    );
    reportCount('exchange_unanswered_messages', 'Messages that lack a required receipt now.', (direction) =>
      statuses.countSince(direction, 'UNANSWERED', new Date(0)),
    );
  }

  /** Counts changes that have been committed, and wakes those who wait for them. */
  announce(direction: Direction, moved: Moved[]): void {
    for (const { status } of moved) changes.inc({ direction, status });
    if (moved.length > 0) this.arrivals.announce(CHANGES);
  }

  read(query: Omit<ChangeQuery, 'types'> & { after?: string }, caller: Caller, wait?: Wait): Promise<StatusChange[]> {
    const types = this.teams.typesOf(caller, 'see');
    return this.reader.read('status_feed', query.after, caller.key, wait, (after) =>
      this.store.list({ ...query, types }, after),
    );
  }
}
