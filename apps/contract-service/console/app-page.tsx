import type { JSX } from 'preact';
import type { AppView, Update } from '../src/console/views.js';
import { addressOf, parameter, withQuery } from './addresses.js';
import { Loaded } from './loaded.js';
import { Badge, EnvironmentTabs, Heading, Table } from './parts.js';

const MOST_BLOCKERS = 8;

const ROLLOUTS: Record<Update['rollout'], string> = {
  'any-order': 'In any order',
  'consumers-first': 'Consumers first',
  'producers-first': 'Producers first',
  'not-in-place': 'Not in place',
};

export function AppPage({ name }: { name: string }): JSX.Element {
  return (
    <>
      <Heading kind="App" name={name} />
      <Loaded<AppView> path={withQuery(`apps/${encodeURIComponent(name)}`, { environment: parameter('environment') })}>
        {(view) => <App name={name} view={view} />}
      </Loaded>
    </>
  );
}

function App({ name, view }: { name: string; view: AppView }): JSX.Element {
  const { deployments, environment, messageTypes } = view;
  if (environment === undefined) return <p class="notice">It has uploaded contracts, and is not deployed anywhere.</p>;
  const versionIn = (wanted: string): string | undefined =>
    deployments.find((deployment) => deployment.environment === wanted)?.appVersion;
  return (
    <>
      <EnvironmentTabs
        environments={deployments.map((deployment) => deployment.environment)}
        current={environment}
        addressFor={(other) => addressOf('apps', name, { environment: other })}
        noteFor={versionIn}
      />
      {messageTypes.length === 0 ? (
        <p class="notice">{whyEmpty(view, environment, versionIn(environment))}</p>
      ) : (
        <p>
          <a href={addressOf('environments', environment, { app: name })}>Show it in the diagram of {environment}</a>
        </p>
      )}
      {messageTypes.map((type) => (
        <MessageType environment={environment} {...type} />
      ))}
    </>
  );
}

function whyEmpty({ contractsUnknown }: AppView, environment: string, version?: string): string {
  if (version === undefined) return `It is not deployed in ${environment}.`;
  if (!contractsUnknown) return `Version ${version} has no contracts.`;
  return `No contracts were uploaded for version ${version}. Until they are, neither it nor its counterparts get updates.`;
}

function MessageType({
  environment,
  messageType,
  currentValue,
  links,
  problem,
  updates,
}: AppView['messageTypes'][number] & { environment: string }): JSX.Element {
  return (
    <section class="card">
      <h2>
        <a href={addressOf('message-types', messageType, { environment })}>{messageType}</a>
      </h2>
      <ul class="plain quiet">
        {links.map(({ role, topic, messageTypeVersion }) => (
          <li>
            {role === 'CONSUMER' ? `Reads ${messageTypeVersion} from` : `Writes ${messageTypeVersion} to`}{' '}
            <a href={addressOf('environments', environment, { topic })}>{topic}</a>
          </li>
        ))}
      </ul>
      {problem && (
        <p>
          <Badge tone="doubt">No update can be proved safe</Badge> {problem}
        </p>
      )}
      {!problem && updates.length === 0 && <p>There is no version newer than {currentValue}.</p>}
      {updates.length > 0 && (
        <Table label={`Updates of ${messageType}`} columns={['Version', 'For this app', 'Rollout', 'Blocked by']}>
          {updates.map((update) => (
            <UpdateRow environment={environment} {...update} />
          ))}
        </Table>
      )}
    </section>
  );
}

function UpdateRow({
  environment,
  version,
  safe,
  rollout,
  blockers,
  problem,
}: Update & { environment: string }): JSX.Element {
  return (
    <tr>
      <th scope="row">{version}</th>
      <td>
        {problem ? (
          <Badge tone="doubt">Unreadable</Badge>
        ) : (
          <Badge tone={safe ? 'good' : 'bad'}>{safe ? 'Safe' : 'Blocked'}</Badge>
        )}
      </td>
      <td class="whole">{ROLLOUTS[rollout]}</td>
      <td class="prose">
        {problem}
        <ul class="plain">
          {blockers.slice(0, MOST_BLOCKERS).map(({ appName, appVersion, role, topic, part, location, message }) => (
            <li>
              <a href={addressOf('apps', appName, { environment })}>{appName}</a> {appVersion}, {role.toLowerCase()} on{' '}
              {topic}, at {part === 'key' && "the key's "}
              <code>{location}</code>
              <div class="quiet">{message}</div>
            </li>
          ))}
        </ul>
        {blockers.length > MOST_BLOCKERS && (
          <p class="quiet">
            There are more, which <code>waypost explain</code> lists.
          </p>
        )}
      </td>
    </tr>
  );
}
