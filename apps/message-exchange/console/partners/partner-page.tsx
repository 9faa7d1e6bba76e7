import { Heading, Loaded, Pager, Time, TroubleNotice } from '@waypost/console/page';
import type { JSX, TargetedSubmitEvent } from 'preact';
import { useState } from 'preact/hooks';
import { Confirmed } from '../confirmed.js';
import { bytes, Facts, figure, MessageTable, searchAddress, TimeOrNever } from '../parts.js';
import { findMessages } from '../search/find-messages.js';
import type { Partner, Tracking } from '../tracking.js';
import { PartnerBadge } from './partner-table.js';

const LATEST = 10;

export function PartnerPage({ tracking, bpId }: { tracking: Tracking; bpId: string }): JSX.Element {
  return (
    <>
      <Heading kind="Partner" name={bpId} />
      <Loaded load={() => tracking.partner(bpId)}>
        {(partner, replace) => (
          <>
            <div class="columns wide">
              <Backlog partner={partner} />
              <section class="card">
                <h2>Access</h2>
                <Suspension
                  partner={partner}
                  set={(suspended) => tracking.partner(bpId, { suspended }).then(replace)}
                />
                <Quota
                  partner={partner}
                  set={(maxInboundBytes) => tracking.partner(bpId, { maxInboundBytes }).then(replace)}
                />
              </section>
            </div>
            <section class="card">
              <h2>Latest messages</h2>
              <Loaded load={() => findMessages(tracking, { partner: bpId }, LATEST)}>
                {({ messages }) =>
                  messages.length > 0 ? <MessageTable messages={messages} /> : <p class="quiet">It has none.</p>
                }
              </Loaded>
              <Pager links={{ 'All its messages': searchAddress({ partner: bpId }) }} />
            </section>
          </>
        )}
      </Loaded>
    </>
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

function Suspension({ partner, set }: { partner: Partner; set: (suspended: boolean) => Promise<void> }): JSX.Element {
  const { bpId, suspended } = partner;
  const action = suspended ? 'Resume' : 'Suspend';
  return (
    <div class="controls">
      <span role="status">
        <PartnerBadge partner={partner} />
      </span>
      <Confirmed action={action} question={`${action} ${bpId}?`} run={() => set(!suspended)}>
        {suspended
          ? 'It can poll, download and upload again.'
          : 'All its requests are refused. Messages for it are still stored, and still expire.'}
      </Confirmed>
    </div>
  );
}

function Quota({
  partner: { maxInboundBytes },
  set,
}: {
  partner: Partner;
  set: (bytes: number | null) => Promise<void>;
}): JSX.Element {
  const [error, setError] = useState<unknown>();
  const submit = (event: TargetedSubmitEvent<HTMLFormElement>): void => {
    event.preventDefault();
    const megabytes = event.currentTarget.querySelector('input')?.valueAsNumber ?? NaN;
    setError(undefined);
    set(Number.isNaN(megabytes) ? null : Math.round(megabytes * 1e6)).catch(setError);
  };
  return (
    <form onSubmit={submit}>
      <p role="status">
        {maxInboundBytes === undefined
          ? 'It has no quota.'
          : `Up to ${bytes(maxInboundBytes)} of its uploads may wait to be collected.`}
      </p>
      <div class="controls fields">
        <label>
          Quota in MB, or empty for none
          <input
            type="number"
            min="0"
            max="9000000000"
            step="any"
            defaultValue={maxInboundBytes === undefined ? '' : String(maxInboundBytes / 1e6)}
          />
        </label>
        <button>Set the quota</button>
      </div>
      {error !== undefined && <TroubleNotice error={error} />}
    </form>
  );
}
