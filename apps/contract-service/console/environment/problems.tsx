import { Badge, Table } from '@waypost/console/page';
import type { JSX } from 'preact';
import type { CheckedLink } from '../../src/console/views.js';
import { addressOf } from '../addresses.js';
import { concerns, type Selection, type Topic } from './selection.js';

/** The first ones are always shown, and leave the diagram in reach. */
const [FIRST_ROWS, MOST_ROWS] = [4, 200];
const COLUMNS = ['Problem', 'Topic', 'What is wrong'];

/** What stands out in the diagram, in words. */
export function Problems({
  topics,
  selection,
  environment,
}: {
  topics: Topic[];
  selection: Selection;
  environment: string;
}): JSX.Element | null {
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
    if (!hasCounterpart && concerns(selection, link)) {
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
    const own = conflicts.filter((other) => concerns(selection, link) || concerns(selection, { ...link, ...other }));
    return (role === 'CONSUMER' ? own : []).map(({ appName: producer, messageTypeVersion: writer, locations }) =>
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
      <Table label="Problems" columns={COLUMNS}>
        {rows.slice(0, FIRST_ROWS)}
      </Table>
      {rows.length > FIRST_ROWS && (
        <details>
          <summary>{rows.length - FIRST_ROWS} more</summary>
          <Table label="More of them" columns={COLUMNS}>
            {rows.slice(FIRST_ROWS, MOST_ROWS)}
          </Table>
          {rows.length > MOST_ROWS && <p class="quiet">Filter to see the other {rows.length - MOST_ROWS}.</p>}
        </details>
      )}
    </section>
  );
}
