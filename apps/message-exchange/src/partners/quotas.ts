import { Inject, Injectable } from '@nestjs/common';
import { CallerKey, FairSlots } from '@waypost/concurrency';
import { SETTINGS } from '@waypost/service';
import { UploadRepository } from '../messages/store/storing/upload.repository.js';
import type { Addressed } from '../messages/store/tables/directions.js';
import { problem } from '../problems.js';
import type { Settings } from '../settings.js';
import { PartnerRules } from './partner-rules.js';
import { PartnerRepository } from './partner.repository.js';

/** Keeps a partner's uncollected uploads within its quota. Uploads that end together on two replicas can both pass. */
@Injectable()
export class Quotas {
  private readonly turns: FairSlots;

  constructor(
    @Inject(SETTINGS) { datasource }: Settings,
    private readonly rules: PartnerRules,
    private readonly store: PartnerRepository,
    private readonly uploads: UploadRepository,
  ) {
    this.turns = new FairSlots(Infinity, { each: 1, longestWaitMs: datasource.timeout });
  }

  /**
   * `isRepetition` lets a message pass that is already stored, and so adds nothing.
   * A resumable upload that finishes `isReserved`, and must not wait for other unfinished ones, which would wait for it in turn.
   */
  async check(
    message: Addressed,
    size: number,
    isReserved: boolean,
    isRepetition: () => Promise<boolean>,
  ): Promise<void> {
    const { bpId } = message;
    const quota = this.rules.quotaOf(bpId);
    if (quota === undefined) return;
    // In this order, an upload that finishes meanwhile is counted at least once.
    const unfinished = isReserved ? 0 : await this.uploads.unfinishedBytes(message);
    const waiting = unfinished + (await this.store.waitingInboundBytes(bpId));
    if (waiting + size <= quota || (await isRepetition())) return;
    throw problem(
      'QUOTA_EXCEEDED',
      `${waiting} bytes wait to be collected or are being uploaded, and ${size} more would be over the quota of ${quota}.`,
    );
  }

  /** Lets no other upload of a partner with a quota come between a check and its insert. */
  inTurn<Result>(bpId: string, checkAndInsert: () => Promise<Result>): Promise<Result> {
    return this.turns.run(CallerKey.partner(bpId), checkAndInsert);
  }
}
