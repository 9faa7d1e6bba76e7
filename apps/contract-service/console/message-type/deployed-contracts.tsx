import { Table } from '@waypost/console/page';
import type { JSX } from 'preact';
import type { Link } from '../../src/console/views.js';
import { addressOf } from '../addresses.js';

export function DeployedContracts({ links, environment }: { links: Link[]; environment: string }): JSX.Element {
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
