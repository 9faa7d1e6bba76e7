import { Injectable, type OnModuleInit } from '@nestjs/common';
import { BackgroundLoops } from '@waypost/concurrency';
import { problem } from '../problems.js';
import { ArrivalNotifier } from '../waiting/arrival-notifier.js';
import { PartnerRepository, type PartnerRule } from './partner.repository.js';

const RELOAD_MS = 2000;

/** What each partner may do, held in memory so that a poll needs no query for them. */
@Injectable()
export class PartnerRules implements OnModuleInit {
  private rules = new Map<string, PartnerRule>();
  private readonly loads = { started: 0, applied: 0 };

  constructor(
    private readonly store: PartnerRepository,
    private readonly arrivals: ArrivalNotifier,
    loops: BackgroundLoops,
  ) {
    loops.add("reading partners' rules", RELOAD_MS, () => this.reload());
  }

  refuseIfSuspended(bpId: string): void {
    const rule = this.rules.get(bpId);
    if (rule?.closed) throw problem('PARTNER_SUSPENDED', 'The partner is closed.');
    if (rule?.suspended)
      throw problem(
        'PARTNER_SUSPENDED',
        'The partner is suspended. Its messages are kept meanwhile, until they expire.',
      );
  }

  refuseIfClosed(bpId: string): void {
    if (this.rules.get(bpId)?.closed) throw problem('PARTNER_CLOSED');
  }

  refuseOtherType({ bpId, messageType }: { bpId: string; messageType: string }): void {
    const allowed = this.rules.get(bpId)?.messageTypes;
    if (!allowed || allowed.includes(messageType)) return;
    throw problem(
      'TYPE_NOT_ALLOWED',
      `Header message-type must be one of this partner's types: ${allowed.join(', ') || 'it has none'}.`,
    );
  }

  quotaOf(bpId: string): number | undefined {
    return this.rules.get(bpId)?.maxInboundBytes ?? undefined;
  }

  async reload(): Promise<void> {
    const load = ++this.loads.started;
    const rules = await this.store.rules();
    if (load < this.loads.applied) return;
    this.loads.applied = load;
    this.rules = new Map(rules.map((rule) => [rule.bpId, rule]));
    // Their waiting polls look again, and are refused.
    for (const { bpId, suspended, closed } of rules) if (suspended || closed) this.arrivals.wake(bpId);
  }

  onModuleInit(): Promise<void> {
    return this.reload();
  }
}
