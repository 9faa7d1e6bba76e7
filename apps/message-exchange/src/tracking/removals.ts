import { Injectable } from '@nestjs/common';
import { Caller } from '@waypost/auth';
import { RemovalRepository } from '../messages/store/delivery/removal.repository.js';
import type { StatusRow } from '../messages/store/searching/status.repository.js';
import type { Addressed, MessageKey } from '../messages/store/tables/directions.js';
import { PayloadsService } from '../payloads/payloads.service.js';
import { problem } from '../problems.js';
import { StatusChanges } from './status-changes.js';
import { Statuses } from './statuses.js';

/** Takes messages back. Both ways can be repeated. With `audited` false, the caller writes the audit entry. */
@Injectable()
export class Removals {
  constructor(
    private readonly store: RemovalRepository,
    private readonly statuses: Statuses,
    private readonly changes: StatusChanges,
    private readonly payloads: PayloadsService,
  ) {}

  async withdraw(addressed: Addressed, caller: Caller, audited = true): Promise<StatusRow> {
    const message = await this.statuses.find({ ...addressed, direction: 'outbound' }, caller, 'change');
    this.changes.announce('outbound', await this.store.withdraw(message, audited ? caller : undefined));
    const found = await this.statuses.find(message, caller);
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
  async erase(key: MessageKey, caller: Caller, audited = true): Promise<void> {
    const message = await this.statuses.find(key, caller, 'change');
    const moved = await this.store.erase(message.direction, message, audited ? caller : undefined);
    // One whose download had begun becomes EXPIRED, which must not raise the alert for undelivered messages.
    this.changes.announce(
      message.direction,
      moved.filter(({ status }) => status !== 'EXPIRED'),
    );
    if (message.key) await this.payloads.remove(message.key);
  }
}
