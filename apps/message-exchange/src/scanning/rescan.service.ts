import { Inject, Injectable } from '@nestjs/common';
import { Caller } from '@waypost/auth';
import { SETTINGS } from '@waypost/service';
import { AuditRepository } from '../audit/audit.repository.js';
import { isDeliverable } from '../messages/scan-status.js';
import { LookUpRepository } from '../messages/store/delivery/look-up.repository.js';
import { ScanRepository } from '../messages/store/delivery/scan.repository.js';
import { FEED } from '../messages/store/listing/arrival.repository.js';
import type { Addressed } from '../messages/store/tables/directions.js';
import { problem } from '../problems.js';
import type { Settings } from '../settings.js';
import { StatusChanges } from '../tracking/status-changes.js';
import { ArrivalNotifier } from '../waiting/arrival-notifier.js';
import { Scanner } from './scanner.js';

@Injectable()
export class RescanService {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly scans: ScanRepository,
    private readonly messages: LookUpRepository,
    private readonly scanner: Scanner,
    private readonly arrivals: ArrivalNotifier,
    private readonly changes: StatusChanges,
    private readonly audit: AuditRepository,
  ) {}

  async request({ bpId, messageId }: Addressed, caller: Caller): Promise<void> {
    await (this.settings.messageexchange.malwarescan.enabled
      ? this.scanAgain(messageId)
      : this.release(messageId, caller));
    await this.audit.add({
      action: 'RESCANNED',
      direction: 'inbound',
      subject: caller.subject,
      name: caller.name,
      bpId,
      messageId,
    });
  }

  private async scanAgain(messageId: string): Promise<void> {
    if (!(await this.scans.markPending(messageId))) throw problem('MESSAGE_NOT_FOUND');
    this.scanner.wake();
  }

  /** Releasing a message that is not blocked changes nothing, so that the request can be repeated. */
  private async release(messageId: string, caller: Caller): Promise<void> {
    const moved = await this.scans.release(messageId);
    if (moved) {
      this.changes.announce('inbound', moved);
      this.arrivals.announce(FEED);
      return;
    }
    const message = await this.messages.findInbound(messageId, caller.key);
    if (!message?.available) throw problem('MESSAGE_NOT_FOUND');
    if (!isDeliverable(message.scanStatus)) throw problem('SCANNING_OFF');
  }
}
