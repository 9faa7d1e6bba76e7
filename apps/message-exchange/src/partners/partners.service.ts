import { Inject, Injectable } from '@nestjs/common';
import { SETTINGS } from '@waypost/service';
import { LRUCache } from 'lru-cache';
import type { Actor } from '../messages/store/tables/directions.js';
import { problem } from '../problems.js';
import type { Settings } from '../settings.js';
import { PartnerRules } from './partner-rules.js';
import { PartnerRepository, type PartnerChange, type PartnerRow } from './partner.repository.js';
import { PollTimes } from './poll-times.js';

@Injectable()
export class PartnersService {
  /** A partner that is known stays so. */
  private readonly known = new LRUCache<string, true>({ max: 10_000 });

  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly store: PartnerRepository,
    private readonly rules: PartnerRules,
    private readonly pollTimes: PollTimes,
  ) {}

  list(after: string, size: number, withClosed: boolean): Promise<PartnerRow[]> {
    return this.store.list(after, size, withClosed);
  }

  async find(bpId: string): Promise<PartnerRow> {
    const partner = await this.store.find(bpId);
    if (!partner) throw problem('PARTNER_NOT_FOUND');
    return partner;
  }

  async update(bpId: string, wanted: PartnerChange, actor?: Actor): Promise<PartnerRow> {
    await this.store.update(bpId, wanted, actor);
    await this.rules.reload();
    return this.find(bpId);
  }

  async refuseIfUnknown(bpId: string): Promise<void> {
    if (!this.settings.messageexchange.partners.knownOnly || this.known.get(bpId)) return;
    if (!this.pollTimes.hasUnwritten(bpId) && !(await this.store.isKnown(bpId))) throw problem('UNKNOWN_PARTNER');
    this.known.set(bpId, true);
  }
}
