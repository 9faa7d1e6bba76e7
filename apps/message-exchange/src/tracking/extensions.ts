import { Injectable } from '@nestjs/common';
import { Caller } from '@waypost/auth';
import { invalidRequest } from '@waypost/problems';
import { ExtensionRepository } from '../messages/store/retention/extension.repository.js';
import type { MessageKey } from '../messages/store/tables/directions.js';
import { problem } from '../problems.js';
import { Statuses } from './statuses.js';

/** Saves messages from expiring. */
@Injectable()
export class Extensions {
  constructor(
    private readonly store: ExtensionRepository,
    private readonly statuses: Statuses,
  ) {}

  /** It can be repeated. With `audited` false, the caller writes the audit entry. */
  async extend(key: MessageKey, until: Date, caller: Caller, audited = true): Promise<void> {
    const message = await this.statuses.find(key, caller, 'change');
    const outcome = await this.store.extend(message.direction, message, until, audited ? caller : undefined);
    if (outcome === 'gone') throw problem('PAYLOAD_GONE');
    if (outcome === 'earlier')
      throw invalidRequest("Field until must be later than now, and than the message's present expiry.");
  }
}
