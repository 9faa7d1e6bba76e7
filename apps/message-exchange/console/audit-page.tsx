import { Heading, HOME, Loaded, Pager, parameter, Table, Time, withQuery } from '@waypost/console/page';
import type { JSX } from 'preact';
import { bytes, PartnerLink, titleOf } from './parts.js';
import { pathOfMessage, type AuditEntry, type Tracking } from './tracking.js';

export function AuditPage({ tracking }: { tracking: Tracking }): JSX.Element {
  const [after, address] = [parameter('after'), `${HOME}/audit`];
  return (
    <>
      <Heading name="Who changed what" />
      <Loaded load={() => tracking.audit(after)}>
        {({ entries, next }) =>
          entries.length === 0 ? (
            <p class="notice">Nothing has been withdrawn, erased or scanned again, and no partner has been changed.</p>
          ) : (
            <section class="card">
              <Table label="Audit list" columns={['When', 'What', 'Partner', 'Message', 'By']}>
                {entries.map(rowOf)}
              </Table>
              <Pager links={{ Newest: after && address, Older: next && withQuery(address, { after: next }) }} />
            </section>
          )
        }
      </Loaded>
    </>
  );
}

function rowOf({ at, action, bpId, direction, messageId, subject, maxInboundBytes }: AuditEntry): JSX.Element {
  const quota = maxInboundBytes === undefined ? 'Quota lifted' : `Quota set to ${bytes(maxInboundBytes)}`;
  return (
    <tr>
      <td>
        <Time at={at} />
      </td>
      <th scope="row">{action === 'QUOTA_SET' ? quota : titleOf(action)}</th>
      <td>
        <PartnerLink bpId={bpId} />
      </td>
      <td>
        {direction && messageId && <a href={HOME + pathOfMessage({ direction, bpId, messageId })}>{messageId}</a>}
      </td>
      <td class="quiet any-length">{subject}</td>
    </tr>
  );
}
