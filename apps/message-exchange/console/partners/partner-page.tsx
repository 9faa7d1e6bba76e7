import { Heading, HOME, Loaded, Pager, Time, withQuery } from '@waypost/console/page';
import type { JSX } from 'preact';
import { Facts, MessageTable, searchAddress, TimeOrNever } from '../parts.js';
import { Refreshed } from '../refreshed.js';
import { findMessages } from '../search/find-messages.js';
import type { Partner, Tracking } from '../tracking.js';
import { bytes, figure } from '../wording.js';
import { PartnerActions } from './partner-actions.js';
import { PartnerBadge } from './partner-table.js';

const LATEST = 10;

export function PartnerPage({ tracking, bpId }: { tracking: Tracking; bpId: string }): JSX.Element {
  return (
    <Refreshed load={() => tracking.partner(bpId)}>
      {(partner, refresh) => (
        <>
          <Heading kind="Partner" name={partner.name ?? bpId} />
          <p tabIndex={-1} role="status">
            <PartnerBadge partner={partner} />
          </p>
          <div class="columns wide">
            <Backlog partner={partner} />
            <section class="card">
              <h2>Details</h2>
              <Details partner={partner} />
              {tracking.rights.mayChange && <PartnerActions partner={partner} tracking={tracking} refresh={refresh} />}
            </section>
          </div>
          <section class="card">
            <h2>Latest messages</h2>
            <Loaded load={() => findMessages(tracking, { partner: bpId }, { most: LATEST })}>
              {({ messages }) =>
                messages.length > 0 ? <MessageTable messages={messages} /> : <p class="quiet">It has none.</p>
              }
            </Loaded>
            <Pager
              links={{
                'All its messages': searchAddress({ partner: bpId }),
                'Who changed what': withQuery(`${HOME}/audit`, { bpId }),
              }}
            />
          </section>
        </>
      )}
    </Refreshed>
  );
}

function Details({
  partner: { bpId, contact, messageTypes, inboundBytes, maxInboundBytes },
}: {
  partner: Partner;
}): JSX.Element {
  return (
    <Facts
      facts={{
        Id: bpId,
        Contact: contact,
        'May upload': messageTypes ? messageTypes.join(', ') || 'nothing' : 'every type',
        Quota:
          maxInboundBytes === undefined
            ? `none, and ${bytes(inboundBytes)} of its uploads wait`
            : `${bytes(inboundBytes)} of ${bytes(maxInboundBytes)} used`,
      }}
    />
  );
}

function Backlog({
  partner: { bpId, waiting, overdue, waitingBytes, oldestWaitingAt, lastPollAt, lastUploadAt },
}: {
  partner: Partner;
}): JSX.Element {
  const linked = (status: string, number: number): JSX.Element => (
    <a href={searchAddress({ partner: bpId, direction: 'outbound', status })}>{figure(number)}</a>
  );
  return (
    <section class="card">
      <h2>Backlog</h2>
      <Facts
        facts={{
          Waiting: linked('WAITING', waiting - overdue),
          Overdue: linked('OVERDUE', overdue),
          Size: bytes(waitingBytes),
          Oldest: oldestWaitingAt && <Time at={oldestWaitingAt} />,
          'Last poll': <TimeOrNever at={lastPollAt} />,
          'Last upload': <TimeOrNever at={lastUploadAt} />,
        }}
      />
    </section>
  );
}
