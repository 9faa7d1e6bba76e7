import { Badge, Table } from '@waypost/console/page';
import type { JSX } from 'preact';
import type { Difference, MessageTypeView } from '../../src/console/views.js';

export function ChosenCell({
  view,
  reader,
  writer,
}: {
  view: MessageTypeView;
  reader: string;
  writer: string;
}): JSX.Element {
  const deployed = view.inUse.find((pair) => pair.reader === reader && pair.writer === writer)?.differences;
  const isEdited = view.edited.includes(reader) || view.edited.includes(writer);
  const differences = deployed ?? view.differences;
  const problems = view.versions.flatMap(
    ({ version, problem }) => ((version === reader || version === writer) && problem) || [],
  );
  return (
    <section class="card" aria-label="The chosen cell">
      <h2>
        A reader on {reader}, and a writer on {writer}
      </h2>
      {deployed && isEdited && (
        <p class="notice doubt">
          The registry differs from what is deployed. This is about the deployed schemas; {inRegistry(view.differences)}
          .
        </p>
      )}
      {differences ? (
        <Differences differences={differences} />
      ) : (
        <p class="notice">
          {view.problem ?? (problems.join(' ') || 'The registry does not have both of these versions.')}
        </p>
      )}
    </section>
  );
}

function inRegistry(differences?: Difference[]): string {
  if (!differences) return "the registry's cannot be compared";
  return `the registry's are ${differences.length > 0 ? 'incompatible' : 'compatible'}`;
}

function Differences({ differences }: { differences: Difference[] }): JSX.Element {
  if (differences.length === 0)
    return (
      <p>
        <Badge tone="good">Compatible</Badge> The reader can read everything that the writer can write.
      </p>
    );
  return (
    <Table label="Differing fields" columns={['Field', 'Kind', 'What goes wrong']}>
      {differences.map(({ part, location, incompatibilityType, message }) => (
        <tr>
          <th scope="row">
            {part === 'key' && 'Key: '}
            <code>{location}</code>
          </th>
          <td>
            <code>{incompatibilityType}</code>
          </td>
          <td class="prose">{message}</td>
        </tr>
      ))}
    </Table>
  );
}
