import { Inject, Injectable } from '@nestjs/common';
import { BackgroundLoops } from '@waypost/concurrency';
import { DatabaseSession } from '@waypost/database';
import { log, SETTINGS } from '@waypost/service';
import { BATCH, ExpiryRepository } from '../messages/store/retention/expiry.repository.js';
import { UploadRepository } from '../messages/store/storing/upload.repository.js';
import { DIRECTIONS } from '../messages/store/tables/directions.js';
import { overdueAfterOf } from '../messages/store/tables/times-by-type.js';
import { PayloadsService } from '../payloads/payloads.service.js';
import type { Settings } from '../settings.js';
import { StatusChanges } from '../tracking/status-changes.js';

/**
 * Frees the space of what has expired, and reports what nobody collects, on one replica at a time. Polls and downloads
 * do not depend on it: they check the time.
 */
@Injectable()
export class Sweeper {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    session: DatabaseSession,
    private readonly expiry: ExpiryRepository,
    private readonly changes: StatusChanges,
    private readonly uploads: UploadRepository,
    payloads: PayloadsService,
    loops: BackgroundLoops,
  ) {
    const { sweepInterval, restoring } = settings.messageexchange;
    if (restoring) {
      log.warn('this replica neither sweeps nor relays events, because svc.messageexchange.restoring is set');
      return;
    }
    const loop = (task: string, sweep: () => Promise<boolean>): { wake: () => void } =>
      loops.add(task, sweepInterval, async () => (await session.leads(task)) && sweep());
    // Two loops, so that a store that hangs does not hold up the sweep of the database.
    const payloadLoop = loop('the sweep of payloads', () => payloads.sweep());
    loop('the sweep of messages and statuses', () => this.sweepMessages().finally(() => payloadLoop.wake()));
  }

  /** Tells whether more may be waiting. */
  private async sweepMessages(): Promise<boolean> {
    const { statusRetention, cursorRetention, messageTypes } = this.settings.messageexchange;
    // A forgotten cursor lists its mailbox from the start, so it must outlast the messages before it.
    const idRetention = Math.max(
      cursorRetention,
      statusRetention,
      ...messageTypes.map(({ retention = 0 }) => retention),
    );
    const overdueAfter = overdueAfterOf(this.settings.messageexchange);
    const counts = [await this.expiry.forgetChanges(statusRetention)];
    for (const direction of DIRECTIONS) {
      const overdue = await this.expiry.reportOverdue(direction, overdueAfter);
      this.changes.announce(direction, overdue);
      const unanswered = await this.expiry.reportUnanswered(direction);
      this.changes.announce(direction, unanswered);
      counts.push(await this.expiry.emptyExpired(direction));
      const expired = await this.expiry.reportExpired(direction);
      this.changes.announce(direction, expired);
      counts.push(
        overdue.length,
        unanswered.length,
        expired.length,
        await this.expiry.forgetStatuses(direction, statusRetention),
      );
      counts.push(await this.expiry.forgetIds(direction, idRetention));
    }
    return (await this.uploads.removeExpired()) || counts.includes(BATCH);
  }
}
