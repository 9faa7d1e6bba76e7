import { Heading, Loaded, parameter, Table } from '@waypost/console/page';
import type { JSX } from 'preact';
import type { MessageTypeView } from '../../src/console/views.js';
import { addressOf, environmentAmong, viewOf } from '../addresses.js';
import { EnvironmentTabs } from '../environment-tabs.js';
import { UnknownApps } from '../unknown-apps.js';
import { ChosenCell } from './chosen-cell.js';
import { DeployedContracts } from './deployed-contracts.js';
import { Matrix } from './matrix.js';
import { Migration } from './migration.js';

export function MessageTypePage({ name, environments }: { name: string; environments: string[] }): JSX.Element {
  const environment = environmentAmong(environments, parameter('environment'));
  const [reader, writer, to] = ['reader', 'writer', 'to'].map(parameter);
  const migrationOf = ({ messageType, versions }: MessageTypeView): JSX.Element => (
    <Migration
      messageType={messageType}
      environment={environment}
      versions={versions.map(({ version }) => version)}
      to={to}
    />
  );
  return (
    <>
      <Heading kind="Message type" name={name} />
      <EnvironmentTabs
        environments={environments}
        current={environment}
        addressFor={(other) => addressOf('message-types', name, { environment: other, reader, writer, to })}
      />
      <Loaded load={viewOf<MessageTypeView>(['message-types', name], { environment, reader, writer })}>
        {(view) => (
          <>
            {view.edited.length > 0 && (
              <p class="notice doubt">
                The registry differs from what is deployed: {view.edited.join(', ')} changed there after apps were built
                on it. Cells that are in use show what is deployed.
              </p>
            )}
            {to && migrationOf(view)}
            {view.problem ? (
              <p class="notice bad">Its versions cannot be compared. {view.problem}</p>
            ) : (
              <Matrix view={view} environment={environment} chosen={{ reader, writer }} />
            )}
            {reader && writer && <ChosenCell view={view} reader={reader} writer={writer} />}
            {!to && view.deployed.length > 0 && migrationOf(view)}
            <Keys versions={view.versions} />
            {view.deployed.length > 0 ? (
              <DeployedContracts links={view.deployed} environment={environment} />
            ) : (
              <p class="notice">No known contract in {environment} uses this message type.</p>
            )}
          </>
        )}
      </Loaded>
      <UnknownApps environment={environment} />
    </>
  );
}

function Keys({ versions }: Pick<MessageTypeView, 'versions'>): JSX.Element | null {
  const readable = versions.filter(({ problem }) => !problem);
  const keys = [...new Set(readable.map(({ key }) => key))];
  if (keys.length === 0) return null;
  return (
    <section class="card">
      <h2>Keys</h2>
      {keys.some(Boolean) ? (
        <Table label="Keys" columns={['Versions', 'Key']}>
          {keys.map((key) => (
            <tr>
              <td>{readable.flatMap((one) => (one.key === key ? one.version : [])).join(', ')}</td>
              <td class="prose">{key ? <code>{key}</code> : 'None, so its key is not compared'}</td>
            </tr>
          ))}
        </Table>
      ) : (
        <p class="quiet">None of these versions has a key schema.</p>
      )}
    </section>
  );
}
