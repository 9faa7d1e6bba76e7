import type { JSX } from 'preact';
import { Confirmed } from '../confirmed.js';
import type { Partner, PartnerChange, Tracking } from '../tracking.js';
import { bytesIn } from './quota-text.js';

interface Props {
  partner: Partner;
  tracking: Tracking;
  refresh: () => void;
}

export function PartnerActions({ partner, tracking, refresh }: Props): JSX.Element {
  const { bpId, name = bpId, suspended, closed, messageTypes, maxInboundBytes } = partner;
  const change = (wanted: PartnerChange): Promise<unknown> => tracking.partner(bpId, wanted);
  const [pause, end] = [suspended ? 'Resume' : 'Suspend', closed ? 'Reopen' : 'Close'];
  return (
    <div class="controls actions">
      <Confirmed
        action="Describe"
        question={`Describe ${bpId}`}
        fields={
          <>
            <label>
              Name <input name="name" defaultValue={partner.name} />
            </label>
            <label>
              Contact <input name="contact" defaultValue={partner.contact} />
            </label>
          </>
        }
        run={(valueOf) => change({ name: valueOf('name') || null, contact: valueOf('contact') || null })}
        refresh={refresh}
      >
        Only operators see its name and its contact.
      </Confirmed>
      <Confirmed
        action="Set types"
        question={`Which types may ${name} upload?`}
        fields={
          <label>
            Types, one on each line <textarea name="types" rows={4} defaultValue={messageTypes?.join('\n')} />
          </label>
        }
        run={(valueOf) => change({ messageTypes: valueOf('types') ? valueOf('types').split(/\s*\n\s*/) : null })}
        refresh={refresh}
      >
        An upload of another type is refused. With no type here, it may upload every type.
      </Confirmed>
      <Confirmed
        action="Set quota"
        question={`Set the quota of ${name}`}
        fields={
          <label>
            Quota, such as 500 MB or 1.5 GB <input name="quota" required />
          </label>
        }
        run={(valueOf) => change({ maxInboundBytes: bytesIn(valueOf('quota')) })}
        refresh={refresh}
      >
        So much of its uploads may wait to be collected. An upload that would go over it is refused.
      </Confirmed>
      {maxInboundBytes !== undefined && (
        <Confirmed
          action="Lift quota"
          question={`Lift the quota of ${name}?`}
          run={() => change({ maxInboundBytes: null })}
          refresh={refresh}
        >
          Any amount of its uploads may then wait to be collected.
        </Confirmed>
      )}
      {!closed && (
        <Confirmed
          action={pause}
          question={`${pause} ${name}?`}
          isGrave={!suspended}
          run={() => change({ suspended: !suspended })}
          refresh={refresh}
        >
          {suspended
            ? 'It can poll, download and upload again.'
            : 'All its requests are refused. Messages for it are still stored, and still expire.'}
        </Confirmed>
      )}
      <Confirmed
        action={end}
        question={`${end} ${name}?`}
        isGrave={!closed}
        run={() => change({ closed: !closed })}
        refresh={refresh}
      >
        {closed
          ? 'Applications can publish to it again. Unless it is also suspended, it can poll, download and upload.'
          : 'All its requests are refused, and so is every message to it. What waits for it will expire.'}
      </Confirmed>
    </div>
  );
}
