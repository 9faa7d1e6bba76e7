import { Badge, HOME, pathOf, Table, Time, withQuery, type Query, type Tone } from '@waypost/console/page';
import type { ComponentChildren, JSX } from 'preact';
import { pathOfMessage, type Message, type Status } from './tracking.js';
import { nameOf, titleOf } from './wording.js';

/** In the order of the chart's stacks, from the bottom. */
export const TONES: Record<Status, Tone> = {
  ACKNOWLEDGED: 'good',
  DOWNLOADED: 'good',
  WAITING: 'neutral',
  WITHDRAWN: 'neutral',
  UNKNOWN: 'neutral',
  OVERDUE: 'doubt',
  UNANSWERED: 'doubt',
  EXPIRED: 'bad',
  BLOCKED: 'bad',
  REJECTED: 'bad',
};
export const STATUSES = Object.keys(TONES) as Status[];

export const searchAddress = (query: Query): string => withQuery(`${HOME}/search`, query);

/** An erased message needs no more attention, whatever its status. */
export function StatusBadge({ message: { status, erasedAt } }: { message: Message }): JSX.Element {
  return (
    <Badge tone={erasedAt ? 'neutral' : TONES[status]}>
      {titleOf(status)}
      {erasedAt && ', erased'}
    </Badge>
  );
}

export function PartnerLink({ bpId }: { bpId: string }): JSX.Element {
  return <a href={HOME + pathOf('partners', bpId)}>{bpId}</a>;
}

export function TimeOrNever({ at }: { at?: string }): JSX.Element {
  return at ? <Time at={at} /> : <>never</>;
}

/** A fact without a value is left out. */
export function Facts({ facts }: { facts: Record<string, ComponentChildren> }): JSX.Element {
  return (
    <dl class="facts">
      {Object.entries(facts).map(
        ([name, value]) =>
          value !== undefined && (
            <>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </>
          ),
      )}
    </dl>
  );
}

export function MessageTable({ messages }: { messages: Message[] }): JSX.Element {
  return (
    <Table label="Messages" columns={['Message', 'Status', 'Partner', 'Type', 'Stored']}>
      {messages.map((message) => (
        <tr>
          <th scope="row">
            <a href={HOME + pathOfMessage(message)}>{nameOf(message)}</a>
            {message.partnerExternalReference && message.fileName && <small class="below">{message.fileName}</small>}
          </th>
          <td>
            <StatusBadge message={message} />
          </td>
          <td>
            <span class="quiet">{message.direction === 'inbound' ? 'from' : 'to'}</span>{' '}
            <PartnerLink bpId={message.bpId} />
          </td>
          <td class="any-length">{message.messageType}</td>
          <td class="quiet">
            <Time at={message.storedAt} />
          </td>
        </tr>
      ))}
    </Table>
  );
}
