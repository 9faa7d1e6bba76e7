import { Heading, HOME, Loaded, Pager, parameter, Table, Time, withQuery } from '@waypost/console/page';
import type { JSX } from 'preact';
import { chosen, Filters, periodOf, TextFilter } from './filters.js';
import { PartnerLink } from './parts.js';
import { pathOfMessage, type AuditEntry, type Tracking } from './tracking.js';
import { actorOf, deedOf } from './wording.js';

export function AuditPage({ tracking }: { tracking: Tracking }): JSX.Element {
  const [filters, after] = [chosen('bpId', 'messageId', 'subject', 'from', 'to'), parameter('after')];
  const isFiltered = Object.values(filters).some(Boolean);
  const addressAfter = (place?: string): string => withQuery(`${HOME}/audit`, { ...filters, after: place });
  return (
    <>
      <Heading name="Who changed what" />
      <Filters isSet={isFiltered}>
        <TextFilter label="Partner" name="bpId" />
        <TextFilter label="Message id" name="messageId" />
        <TextFilter label="Token's subject" name="subject" />
      </Filters>
      <Loaded load={async () => tracking.audit({ ...filters, ...periodOf(filters), after })}>
        {({ entries, next }) =>
          entries.length === 0 ? (
            <p class="notice">
              {isFiltered
                ? 'No entry matches. A partner, an id or a subject must be whole, and in the same letter case.'
                : 'Nobody has changed a message or a partner yet.'}
            </p>
          ) : (
            <section class="card">
              <Table label="Audit list" columns={['When', 'What', 'Partner', 'Message', 'By']}>
                {entries.map(rowOf)}
              </Table>
              <Pager links={{ Newest: after && addressAfter(), Older: next && addressAfter(next) }} />
            </section>
          )
        }
      </Loaded>
    </>
  );
}

function rowOf(entry: AuditEntry): JSX.Element {
  const { at, bpId, direction, messageId, restoredBy } = entry;
  return (
    <tr>
      <td>
        <Time at={at} />
      </td>
      <th scope="row" class="any-length">
        {deedOf(entry)}
      </th>
      <td>
        <PartnerLink bpId={bpId} />
      </td>
      <td>
        {direction && messageId && <a href={HOME + pathOfMessage({ direction, bpId, messageId })}>{messageId}</a>}
      </td>
      <td class="quiet any-length">
        {actorOf(entry)}
        {restoredBy !== undefined && `, as ${restoredBy} stated after a restore`}
      </td>
    </tr>
  );
}
