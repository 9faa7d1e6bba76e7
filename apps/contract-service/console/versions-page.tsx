import { Badge, count, fetchJson, Heading, Loaded, Table, withQuery } from '@waypost/console/page';
import type { JSX } from 'preact';
import { addressOf } from './addresses.js';
import { AppList } from './app-list.js';
import { EnvironmentTabs } from './environment-tabs.js';
import { UnknownApps } from './unknown-apps.js';

interface Status {
  appName: string;
  messageType: string;
  usedVersion: string;
  latestVersion?: string;
  upToDate: boolean;
  problem?: string;
}

export function VersionsPage({
  environment,
  environments,
}: {
  environment: string;
  environments: string[];
}): JSX.Element {
  return (
    <>
      <Heading kind="Who lags behind in" name={environment} />
      <EnvironmentTabs
        environments={environments}
        current={environment}
        addressFor={(other) => addressOf('versions', other)}
      />
      <UnknownApps environment={environment} />
      <Loaded load={() => fetchJson<Status[]>(withQuery('/api/contracts/version-status', { env: environment }))}>
        {(statuses) => <Laggards statuses={statuses} environment={environment} />}
      </Loaded>
    </>
  );
}

function Laggards({ statuses, environment }: { statuses: Status[]; environment: string }): JSX.Element {
  const groups = new Map<string, Status & { apps: Set<string> }>();
  for (const status of statuses.filter(({ upToDate }) => !upToDate)) {
    const key = [status.messageType, status.usedVersion, status.latestVersion].join(' ');
    groups.set(key, { ...status, apps: (groups.get(key)?.apps ?? new Set<string>()).add(status.appName) });
  }
  if (statuses.length === 0) return <p class="notice">No app with contracts is deployed in {environment}.</p>;
  if (groups.size === 0)
    return <p class="notice good">Every known contract is on the latest version of its message type.</p>;
  const rows = [...groups].sort(([one], [other]) => one.localeCompare(other, 'en', { numeric: true }));
  return (
    <section class="card">
      <p class="quiet">
        {statuses.filter(({ upToDate }) => upToDate).length} of {count(statuses.length, 'contract')} are on the latest
        version. An app's page says which of its updates are safe.
      </p>
      <Table label="Apps that lag behind" columns={['Message type', 'In use', 'Latest', 'Apps']}>
        {rows.map(([, { messageType, usedVersion, latestVersion, problem, apps }]) => (
          <tr>
            <th scope="row">
              <a href={addressOf('message-types', messageType, { environment })}>{messageType}</a>
            </th>
            <td class="whole">{usedVersion}</td>
            <td class="whole">{latestVersion ? `→ ${latestVersion}` : <Badge tone="doubt">Unknown</Badge>}</td>
            <td class="prose">
              <AppList apps={[...apps].map((appName) => ({ appName }))} environment={environment} />
              {problem && <div class="quiet">{problem}</div>}
            </td>
          </tr>
        ))}
      </Table>
    </section>
  );
}
