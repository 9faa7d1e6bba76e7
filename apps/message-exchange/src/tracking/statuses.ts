import { Injectable } from '@nestjs/common';
import { Caller } from '@waypost/auth';
import { CallerKey } from '@waypost/concurrency';
import { AuditRepository } from '../audit/audit.repository.js';
import { StatusRepository, type StatusRow } from '../messages/store/searching/status.repository.js';
import type { MessageKey } from '../messages/store/tables/directions.js';
import { PoolShares } from '../messages/store/tables/pool-shares.js';
import { problem } from '../problems.js';
import { Teams, type Purpose } from '../teams/teams.js';
import { eventsOf, type RecordedEvent } from './message-events.js';

@Injectable()
export class Statuses {
  constructor(
    private readonly store: StatusRepository,
    private readonly audit: AuditRepository,
    private readonly shares: PoolShares,
    private readonly teams: Teams,
  ) {}

  async find(key: MessageKey, caller: Caller, purpose: Purpose = 'see'): Promise<StatusRow> {
    const lookUp = (): Promise<StatusRow | undefined> =>
      this.shares.lookUps.run(shareFor(key, caller), () => this.store.find(key));
    const status = await this.teams.find(caller, purpose, lookUp);
    if (!status)
      throw problem('MESSAGE_NOT_FOUND', 'There is no message with this messageId, or its status is no longer kept.');
    return status;
  }

  /** The status with who did what. */
  async trace(key: MessageKey, caller: Caller): Promise<StatusRow & { events: RecordedEvent[] }> {
    const row = await this.find(key, caller);
    const wasRemoved = row.status === 'WITHDRAWN' || row.erasedAt !== null;
    const removals = wasRemoved
      ? await this.shares.lookUps.run(shareFor(key, caller), () => this.audit.removalsOf(row))
      : [];
    return { ...row, events: eventsOf(row, removals) };
  }
}

/** One token of the gateway may act for many partners. */
function shareFor({ bpId }: MessageKey, caller: Caller): CallerKey {
  return caller.isFromGateway && bpId !== undefined ? CallerKey.partner(bpId) : caller.key;
}
