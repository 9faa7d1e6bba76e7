import { Badge, Table } from '@waypost/console/page';
import type { JSX } from 'preact';
import { figure, PartnerLink, TimeOrNever } from '../parts.js';
import type { Partner } from '../tracking.js';

const SILENCE_MS = 86_400_000;

/** Something waits for it, and it has not polled for a day. One that has never polled gets that day from its first message. */
export function isSilent({ lastPollAt, oldestWaitingAt }: Partner): boolean {
  return oldestWaitingAt !== undefined && Date.now() - Date.parse(lastPollAt ?? oldestWaitingAt) > SILENCE_MS;
}

export function PartnerBadge({ partner }: { partner: Partner }): JSX.Element {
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
