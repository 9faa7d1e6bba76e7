import { Inject, Injectable } from '@nestjs/common';
import { CallerKey, FairSlots } from '@waypost/concurrency';
import { SETTINGS } from '@waypost/service';
import { LRUCache } from 'lru-cache';
import { StatusRepository } from '../messages/store/searching/status.repository.js';
import { DIRECTIONS, type Direction } from '../messages/store/tables/directions.js';
import type { Status } from '../messages/transitions.js';
import { PartnerRepository } from '../partners/partner.repository.js';
import type { Settings } from '../settings.js';

export const MOST_DAYS = 90;
const DAY_MS = 86_400_000;
/** The counts of a day with so many messages are kept for a while. Fewer are counted in no time. */
const [KEPT_FROM, KEPT_MS] = [5000, 60_000];

interface Counted {
  at: Date;
  counts: { day: string; direction: Direction; status: Status; count: number }[];
}

interface Summary extends Pick<Counted, 'counts'> {
  countedAt: Date;
  overdue: number;
  blocked: number;
  unanswered: number;
  rejected: number;
  expired: { count: number; storedFrom: string };
  days: string[];
}

const dayOf = (time: number): string => new Date(time).toISOString().slice(0, 10);

/** Counts messages when asked, since counters by day would cost every write. */
@Injectable()
export class DailyCounts {
  private readonly kept = new LRUCache<string, Counted>({ max: 2 * DIRECTIONS.length * MOST_DAYS, ttl: KEPT_MS });
  private readonly counting = new FairSlots(1, { longestWaitMs: 10_000 });

  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly statuses: StatusRepository,
    private readonly partners: PartnerRepository,
  ) {}

  /** The last days in UTC, today among them. */
  async of(length: number, caller: CallerKey): Promise<Summary> {
    const [now, all] = [Date.now(), [] as Counted[]];
    const days = Array.from({ length }, (_, ago) => dayOf(now - ago * DAY_MS)).reverse();
    for (const day of days) {
      for (const direction of DIRECTIONS) all.push(await this.counting.run(caller, () => this.count(direction, day)));
    }
    const overdue = (await this.partners.countOverdue('outbound')) + (await this.partners.countOverdue('inbound'));
    const since = async (status: Status, from: string | number): Promise<number> => {
      const count = (direction: Direction): Promise<number> =>
        this.counting.run(caller, () => this.statuses.countSince(direction, status, new Date(from)));
      return (await count('outbound')) + (await count('inbound'));
    };
    const start = now - (now % DAY_MS) - (length - 1) * DAY_MS;
    // What expired in these days was stored a retention earlier.
    const storedFrom = dayOf(Math.max(start - this.settings.messageexchange.retention, 0));
    const attention = {
      overdue,
      blocked: await since('BLOCKED', 0),
      unanswered: await since('UNANSWERED', 0),
      rejected: await since('REJECTED', start),
      expired: { count: await since('EXPIRED', storedFrom), storedFrom },
    };
    const countedAt = new Date(Math.min(...all.map(({ at }) => at.getTime())));
    const counts = all.flatMap((counted) => counted.counts);
    return { countedAt, ...attention, days, counts };
  }

  private async count(direction: Direction, day: string): Promise<Counted> {
    const known = this.kept.get(direction + day);
    if (known) return known;
    const at = new Date();
    const counted = {
      at,
      counts: (await this.statuses.countByStatus(direction, day)).map((row) => ({ day, direction, ...row })),
    };
    const total = counted.counts.reduce((sum, { count }) => sum + count, 0);
    if (total >= KEPT_FROM) this.kept.set(direction + day, counted);
    return counted;
  }
}
