import { Badge, matches, Table } from '@waypost/console/page';
import type { JSX } from 'preact';
import { PartnerLink, TimeOrNever } from '../parts.js';
import type { Partner } from '../tracking.js';
import { figure } from '../wording.js';

const SILENCE_MS = 86_400_000;

/** Something waits for it, and it has not polled for a day. One that has never polled gets that day from its first message. */
export function isSilent({ closed, lastPollAt, oldestWaitingAt }: Partner): boolean {
  return (
    !closed && oldestWaitingAt !== undefined && Date.now() - Date.parse(lastPollAt ?? oldestWaitingAt) > SILENCE_MS
  );
}

export function isCalled({ bpId, name = '' }: Partner, part: string): boolean {
  return matches(bpId, part) || matches(name, part);
}

export function PartnerBadge({ partner }: { partner: Partner }): JSX.Element {
  if (partner.closed) return <Badge tone="neutral">Closed</Badge>;
  if (partner.suspended) return <Badge tone="bad">Suspended</Badge>;
  return isSilent(partner) ? <Badge tone="doubt">Silent</Badge> : <Badge tone="neutral">Allowed</Badge>;
}

export function PartnerTable({ partners }: { partners: Partner[] }): JSX.Element {
  return (
    <Table label="Partners" columns={['Partner', 'State', 'Backlog', 'Last poll']}>
      {partners.map((partner) => (
        <tr>
          <th scope="row">
            <PartnerLink bpId={partner.bpId} />
            {partner.name && <small class="below">{partner.name}</small>}
          </th>
          <td>
            <PartnerBadge partner={partner} />
          </td>
          <td>
            {figure(partner.waiting - partner.overdue)} waiting
            {partner.overdue > 0 && `, ${figure(partner.overdue)} overdue`}
          </td>
          <td class="quiet">
            <span class="on-narrow">last poll </span>
            <TimeOrNever at={partner.lastPollAt} />
          </td>
        </tr>
      ))}
    </Table>
  );
}
