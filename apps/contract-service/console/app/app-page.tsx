import { Badge, Heading, HOME, Loaded, parameter, withQuery } from '@waypost/console/page';
import type { JSX } from 'preact';
import type { AppView } from '../../src/console/views.js';
import { addressOf, viewOf } from '../addresses.js';
import { EnvironmentTabs } from '../environment-tabs.js';
import { History } from '../history.js';
import { Waivers } from '../waivers.js';
import { GateAnswer } from './gate-answer.js';
import { Updates } from './updates.js';

export function AppPage({ name, environments }: { name: string; environments: string[] }): JSX.Element {
  return (
    <>
      <Heading kind="App" name={name} />
      <Loaded
        load={viewOf<AppView>(['apps', name], { environment: parameter('environment'), version: parameter('version') })}
      >
        {(view) => (
          <>
            <App name={name} view={view} environments={environments} />
            <section class="card">
              <h2>History</h2>
              <History
                app={name}
                exact="true"
                size="10"
                older={() => withQuery(`${HOME}/history`, { app: name, exact: 'true' })}
              />
            </section>
          </>
        )}
      </Loaded>
    </>
  );
}

function App({ name, view, environments }: { name: string; view: AppView; environments: string[] }): JSX.Element {
  const { deployments, environment, messageTypes } = view;
  const versionIn = (wanted: string): string | undefined =>
    deployments.find((deployment) => deployment.environment === wanted)?.appVersion;
  return (
    <>
      <EnvironmentTabs
        environments={environments}
        current={environment}
        addressFor={(other) => addressOf('apps', name, { environment: other, version: parameter('version') })}
        noteFor={versionIn}
      />
      {messageTypes.length === 0 ? (
        <p class="notice">{whyEmpty(view, environment, versionIn(environment))}</p>
      ) : (
        <p>
          <a href={addressOf('environments', environment, { app: name })}>Show it in the diagram of {environment}</a>
        </p>
      )}
      <GateAnswer gate={view.gate} environment={environment} />
      <Waivers waivers={view.waivers} environment={environment} />
      {messageTypes.map((type) => (
        <MessageType environment={environment} {...type} />
      ))}
    </>
  );
}

function whyEmpty({ contractsUnknown }: AppView, environment: string, version?: string): string {
  if (version === undefined) return `It is not deployed in ${environment}.`;
  if (!contractsUnknown) return `Version ${version} has no contracts.`;
  return `No contracts were uploaded for version ${version}, so they are unknown. Until they are uploaded, no update of it can be proved safe.`;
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
      {updates.length > 0 && <Updates updates={updates} messageType={messageType} environment={environment} />}
    </section>
  );
}
