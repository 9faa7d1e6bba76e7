import { Injectable } from '@nestjs/common';
import { Caller } from '@waypost/auth';
import { Problem } from '@waypost/problems';
import type { AuditAction, NewAuditEntry } from '../audit/audit.entity.js';
import { AuditRepository } from '../audit/audit.repository.js';
import type { PartnerChange } from '../partners/partner.repository.js';
import { PartnersService } from '../partners/partners.service.js';
import { Extensions } from '../tracking/extensions.js';
import { Removals } from '../tracking/removals.js';
import { Statuses } from '../tracking/statuses.js';

export const RESTORATION_OUTCOMES = ['APPLIED', 'NOTED', 'TOO_LATE'] as const;
type Outcome = (typeof RESTORATION_OUTCOMES)[number];
type LostEntry = NewAuditEntry & { at: Date };

/** Each part of a partner's rules, with the actions that set it. */
const PARTNER_RULES: { actions: AuditAction[]; changeOf: (entry: LostEntry) => PartnerChange }[] = [
  { actions: ['SUSPENDED', 'RESUMED'], changeOf: ({ action }) => ({ suspended: action === 'SUSPENDED' }) },
  { actions: ['CLOSED', 'REOPENED'], changeOf: ({ action }) => ({ closed: action === 'CLOSED' }) },
  { actions: ['QUOTA_SET'], changeOf: ({ maxInboundBytes = null }) => ({ maxInboundBytes }) },
  { actions: ['TYPES_SET'], changeOf: ({ messageTypes = null }) => ({ messageTypes }) },
];

/** Does again what an audit entry records, after a restore of the database has undone it. It can be repeated, in any order. */
@Injectable()
export class Restoration {
  constructor(
    private readonly audit: AuditRepository,
    private readonly partners: PartnersService,
    private readonly removals: Removals,
    private readonly extensions: Extensions,
    private readonly statuses: Statuses,
  ) {}

  async restore(entry: LostEntry, operator: Caller): Promise<Outcome> {
    const outcome = await this.apply(entry, operator).catch((error: unknown) => {
      if (!(error instanceof Problem) || error.status >= 429) throw error;
      // A message that is not there, or lasts longer anyway, needs nothing more.
      if (error.code === 'PAYLOAD_GONE') return this.outcomeOfLateExtension(entry, operator);
      return error.code === 'ALREADY_DELIVERED' ? 'TOO_LATE' : 'NOTED';
    });
    if (!(await this.audit.has(entry))) await this.audit.add({ ...entry, restoredBy: operator.subject });
    return outcome;
  }

  /** A message that should still be there is lost, unless somebody has removed it on purpose. */
  private async outcomeOfLateExtension(
    { direction, bpId, messageId, until }: LostEntry,
    operator: Caller,
  ): Promise<Outcome> {
    if (!direction || !messageId || !until || until < new Date()) return 'NOTED';
    const { status, erasedAt } = await this.statuses.find({ direction, bpId, messageId }, operator);
    return status === 'WITHDRAWN' || erasedAt ? 'NOTED' : 'TOO_LATE';
  }

  private async apply(entry: LostEntry, operator: Caller): Promise<Outcome> {
    const { action, at, bpId, direction, messageId, until } = entry;
    const rule = PARTNER_RULES.find(({ actions }) => actions.includes(action));
    if (rule && !(await this.audit.hasLater(bpId, rule.actions, at)))
      await this.partners.update(bpId, rule.changeOf(entry));
    else if (!direction || !messageId) return 'NOTED';
    else if (action === 'ERASED') await this.removals.erase({ direction, bpId, messageId }, operator, false);
    else if (action === 'WITHDRAWN') await this.removals.withdraw({ bpId, messageId }, operator, false);
    else if (action === 'EXTENDED' && until)
      await this.extensions.extend({ direction, bpId, messageId }, until, operator, false);
    else return 'NOTED';
    return 'APPLIED';
  }
}
