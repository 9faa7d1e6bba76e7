import { Injectable } from '@nestjs/common';
import { RemovalRepository } from '../messages/store/delivery/removal.repository.js';
import type { StatusRow } from '../messages/store/searching/status.repository.js';
import type { Addressed } from '../messages/store/tables/directions.js';
import { PayloadsService } from '../payloads/payloads.service.js';
import { problem } from '../problems.js';
import { StatusChanges } from './status-changes.js';
import { Statuses } from './statuses.js';

/** Takes messages back. Both ways can be repeated, and `subject` is who is named in the audit list. */
@Injectable()
export class Removals {
  constructor(
    private readonly store: RemovalRepository,
    private readonly statuses: Statuses,
    private readonly changes: StatusChanges,
    private readonly payloads: PayloadsService,
  ) {}

  async withdraw(message: Addressed, subject: string): Promise<StatusRow> {
    this.changes.announce('outbound', await this.store.withdraw(message, subject));
    const found = await this.statuses.find({ ...message, direction: 'outbound' });
    const { status, key, downloadStarted, answeredAt } = found;
    if (status === 'WITHDRAWN') {
      if (key) await this.payloads.discard(key);
      return found;
    }
    if (status === 'UNKNOWN')
      throw problem(
        'ALREADY_DELIVERED',
        'The message was stored before downloads were recorded, and may have been delivered.',
      );
    throw downloadStarted || answeredAt
      ? problem('ALREADY_DELIVERED')
      : problem('MESSAGE_EXPIRED', 'The message has expired.');
  }

  /** Resolves only once the store has removed the payload too. If that fails, the sweep goes on trying. */
  async erase(message: StatusRow, subject: string): Promise<StatusRow> {
    const moved = await this.store.erase(message.direction, message, subject);
    // One whose download had begun becomes EXPIRED, which must not raise the alert for undelivered messages.
    this.changes.announce(
      message.direction,
      moved.filter(({ status }) => status !== 'EXPIRED'),
    );
    if (message.key) await this.payloads.remove(message.key);
    return this.statuses.find(message);
  }
}
