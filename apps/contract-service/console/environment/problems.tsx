import type { JSX } from 'preact';
import type { CheckedLink } from '../../src/console/views.js';
import { addressOf } from '../addresses.js';
import { Badge, Table } from '../parts.js';
import type { Topic } from './selection.js';

const MOST_ROWS = 100;

/** What stands out in the diagram, in words. */
export function Problems({ topics, environment }: { topics: Topic[]; environment: string }): JSX.Element | null {
  const app = (name: string): JSX.Element => <a href={addressOf('apps', name, { environment })}>{name}</a>;
  const row = ({ topic }: CheckedLink, badge: JSX.Element, text: JSX.Element): JSX.Element => (
    <tr>
      <td>{badge}</td>
      <td>
        <a href={addressOf('environments', environment, { topic })}>{topic}</a>
      </td>
      <td class="prose">{text}</td>
    </tr>
  );
  const rowsOf = (link: CheckedLink): JSX.Element[] => {
    const { appName, role, messageType, messageTypeVersion: reader, hasCounterpart, conflicts } = link;
    if (!hasCounterpart) {
      const [lacks, does, nobody] =
        role === 'CONSUMER' ? ['producer', 'reads', 'writes'] : ['consumer', 'writes', 'reads'];
      return [
        row(
          link,
          <Badge tone="doubt">No {lacks}</Badge>,
          <>
            {app(appName)} {does} {messageType}, and nothing here {nobody} it.
          </>,
        ),
      ];
    }
    return (role === 'CONSUMER' ? conflicts : []).map(({ appName: producer, messageTypeVersion: writer, locations }) =>
      row(
        link,
        <Badge tone="bad">Incompatible</Badge>,
        <>
          {app(appName)} on {reader} cannot read the {messageType} {writer} of {app(producer)}, at{' '}
          <a href={addressOf('message-types', messageType, { environment, reader, writer })}>
            <code>{locations.join(', ')}</code>
          </a>
          .
        </>,
      ),
    );
  };

  const rows = topics.flatMap(({ links }) => links).flatMap(rowsOf);
  if (rows.length === 0) return null;
  return (
    <section class="card">
      <h2>
        Problems <small>{rows.length}</small>
      </h2>
      <Table label="Problems" columns={['Problem', 'Topic', 'What is wrong']}>
        {rows.slice(0, MOST_ROWS)}
      </Table>
      {rows.length > MOST_ROWS && <p class="quiet">Filter to see the other {rows.length - MOST_ROWS}.</p>}
    </section>
  );
}
