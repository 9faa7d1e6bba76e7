import { Inject, Injectable } from '@nestjs/common';
import { Problem } from '@waypost/problems';
import { SETTINGS } from '@waypost/service';
import { Arrivals, FEED } from '../mailbox/arrivals.js';
import { InboundRepository } from '../mailbox/inbound.repository.js';
import { messageNotFound } from '../mailbox/not-found.js';
import type { Settings } from '../settings.js';
import { isDeliverable } from './scan-status.js';
import { ScanRepository } from './scan.repository.js';
import { Scanner } from './scanner.js';

@Injectable()
export class RescanService {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly scans: ScanRepository,
    private readonly messages: InboundRepository,
    private readonly scanner: Scanner,
    private readonly arrivals: Arrivals,
  ) {}

  request(messageId: string): Promise<void> {
    return this.settings.messageexchange.malwarescan.enabled ? this.scanAgain(messageId) : this.release(messageId);
  }

  private async scanAgain(messageId: string): Promise<void> {
    if (!(await this.scans.markPending(messageId))) throw messageNotFound();
    this.scanner.wake();
  }

  /** Releasing a message that is not blocked changes nothing, so that the request can be repeated. */
  private async release(messageId: string): Promise<void> {
    if (await this.scans.release(messageId)) {
      this.arrivals.announce(FEED);
      return;
    }
    const message = await this.messages.find(messageId);
    if (!message) throw messageNotFound();
    if (!isDeliverable(message.scanStatus)) {
      throw new Problem(
        409,
        'SCANNING_OFF',
        'Scanning is off, and a message in which a threat was found is never released unscanned.',
      );
    }
  }
}
