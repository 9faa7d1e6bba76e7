import { Badge, HOME, pathOf, Table, Time, withQuery, type Query, type Tone } from '@waypost/console/page';
import type { ComponentChildren, JSX } from 'preact';
import { pathOfMessage, type Message, type Status } from './tracking.js';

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

export const titleOf = (name: string): string => name.slice(0, 1) + name.slice(1).toLowerCase().replaceAll('_', ' ');
export const searchAddress = (query: Query): string => withQuery(`${HOME}/search`, query);
export const figure = (number: number): string => number.toLocaleString('en');

export function bytes(size: number): string {
  const power = Math.min(Math.floor(Math.log10(size || 1) / 3), 4);
  return `${figure(Number((size / 1000 ** power).toFixed(1)))} ${['bytes', 'kB', 'MB', 'GB', 'TB'][power] ?? ''}`;
}

export function StatusBadge({ status }: { status: Status }): JSX.Element {
  return <Badge tone={TONES[status]}>{titleOf(status)}</Badge>;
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
            <a href={HOME + pathOfMessage(message)}>{message.partnerExternalReference ?? message.messageId}</a>
          </th>
          <td>
            <StatusBadge status={message.status} />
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
