import type { JSX } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import type { Link, MessageTypeView } from '../src/console/views.js';
import { addressOf, parameter, withQuery } from './addresses.js';
import { Loaded } from './loaded.js';
import { Badge, count, EnvironmentTabs, Heading, Scrolling, Table } from './parts.js';

const MOST_APPS = 4;
const cell = { reader: parameter('reader'), writer: parameter('writer') };

export function MessageTypePage({ name, environments }: { name: string; environments: string[] }): JSX.Element {
  const environment =
    parameter('environment')?.toUpperCase() ?? (environments.includes('PROD') ? undefined : environments[0]) ?? 'PROD';
  return (
    <>
      <Heading kind="Message type" name={name} />
      <EnvironmentTabs
        environments={environments}
        current={environment}
        addressFor={(other) => addressOf('message-types', name, { environment: other })}
      />
      <Loaded<MessageTypeView> path={withQuery(`message-types/${encodeURIComponent(name)}`, { environment, ...cell })}>
        {(view) => (
          <>
            {view.problem ? (
              <p class="notice bad">Its versions cannot be compared. {view.problem}</p>
            ) : (
              <Matrix view={view} environment={environment} />
            )}
            {cell.reader && cell.writer && !view.problem && (
              <Differences view={view} reader={cell.reader} writer={cell.writer} />
            )}
            <Deployed links={view.deployed} environment={environment} />
          </>
        )}
      </Loaded>
    </>
  );
}

function Matrix({ view, environment }: { view: MessageTypeView; environment: string }): JSX.Element {
  const { messageType, versions, matrix, deployed, commit, omittedVersions } = view;
  const appsOn = (version: string, role: Link['role']): Link[] =>
    deployed.filter((link) => link.messageTypeVersion === version && link.role === role);
  const inUse = (reader: string, writer: string): boolean => {
    return appsOn(reader, 'CONSUMER').some(({ topic }) =>
      appsOn(writer, 'PRODUCER').some((producer) => producer.topic === topic),
    );
  };
  return (
    <section class="card">
      <h2>Which version reads which</h2>
      <p class="quiet">
        Choose a cell to see the fields that differ. Read from commit <code>{commit?.slice(0, 10)}</code>.{' '}
        {omittedVersions > 0 && `${count(omittedVersions, 'older version')} left out, none of them deployed here.`}
      </p>
      <Scrolling label="Readers by writers">
        <table class="matrix" onKeyDown={moveByArrow}>
          <thead>
            <tr>
              <td class="quiet">Reader ↓ Writer →</td>
              {versions.map(({ version }) => (
                <th scope="col">
                  {version} <Apps links={appsOn(version, 'PRODUCER')} environment={environment} />
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {versions.map(({ version: reader }, row) => (
              <tr>
                <th scope="row">
                  {reader} <Apps links={appsOn(reader, 'CONSUMER')} environment={environment} />
                </th>
                {versions.map(({ version: writer }, column) => {
                  const found = matrix[row]?.[column] ?? null;
                  const [tone, sign, verb] =
                    found === null
                      ? ['doubt', '?', 'cannot be compared with']
                      : found
                        ? ['bad', `✕ ${found}`, 'cannot read']
                        : ['good', '✓', 'reads'];
                  const used = inUse(reader, writer);
                  return (
                    <td class={used ? `${tone} used` : tone}>
                      <a
                        href={addressOf('message-types', messageType, { environment, reader, writer })}
                        aria-label={`${reader} ${verb} ${writer}${used ? ', in use' : ''}`}
                        aria-current={reader === cell.reader && writer === cell.writer}
                        tabIndex={row + column === 0 ? 0 : -1}
                      >
                        {sign} {used && <small>in use</small>}
                      </a>
                    </td>
                  );
                })}
              </tr>
            ))}
          </tbody>
        </table>
      </Scrolling>
      <p class="quiet">
        ✓ reads it · ✕ cannot read it, with the number of differences · ? unreadable schema · Arrow keys move between
        cells.
      </p>
    </section>
  );
}

/** The matrix is one stop for the Tab key, however many cells it has. */
function moveByArrow(event: KeyboardEvent): void {
  const step = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key];
  const from = event.target instanceof Element ? event.target.closest('td') : null;
  const row = from?.closest('tr');
  if (!step || !from || !row) return;
  const [down = 0, right = 0] = step;
  row
    .closest('table')
    ?.rows[row.rowIndex + down]?.cells[from.cellIndex + right]?.querySelector<HTMLElement>('td > a')
    ?.focus();
  event.preventDefault();
}

function Apps({ links, environment }: { links: Link[]; environment: string }): JSX.Element {
  const names = [...new Set(links.map(({ appName }) => appName))];
  return (
    <ul class="plain apps">
      {names.slice(0, MOST_APPS).map((name) => (
        <li>
          <a href={addressOf('apps', name, { environment })}>{name}</a>
        </li>
      ))}
      {names.length > MOST_APPS && <li>and {names.length - MOST_APPS} more</li>}
    </ul>
  );
}

function Differences({
  view: { differences, versions },
  reader,
  writer,
}: {
  view: MessageTypeView;
  reader: string;
  writer: string;
}): JSX.Element {
  const section = useRef<HTMLElement>(null);
  useEffect(() => section.current?.focus(), []);
  const problems = versions.filter(({ version, problem }) => problem && (version === reader || version === writer));
  return (
    <section class="card" ref={section} tabIndex={-1} aria-label="The chosen cell">
      <h2>
        A reader on {reader}, and a writer on {writer}
      </h2>
      {!differences && (
        <p class="notice">
          {problems.map(({ problem }) => problem).join(' ') || 'The registry does not have both of these versions.'}
        </p>
      )}
      {differences?.length === 0 && (
        <p>
          <Badge tone="good">Compatible</Badge> The reader can read everything that the writer can write.
        </p>
      )}
      {differences && differences.length > 0 && (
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
      )}
    </section>
  );
}

function Deployed({ links, environment }: { links: Link[]; environment: string }): JSX.Element {
  if (links.length === 0)
    return <p class="notice">Nothing that is deployed in {environment} uses this message type.</p>;
  return (
    <section class="card">
      <h2>Deployed in {environment}</h2>
      <Table label="Deployed contracts" columns={['App', 'Role', 'Topic', 'Type version']}>
        {links.map(({ appName, appVersion, role, topic, messageTypeVersion }) => (
          <tr>
            <td>
              <a href={addressOf('apps', appName, { environment })}>{appName}</a> {appVersion}
            </td>
            <td>{role.toLowerCase()}</td>
            <td>
              <a href={addressOf('environments', environment, { topic })}>{topic}</a>
            </td>
            <td>{messageTypeVersion}</td>
          </tr>
        ))}
      </Table>
    </section>
  );
}
