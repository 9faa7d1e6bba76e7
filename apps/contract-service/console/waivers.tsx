import { count, Time } from '@waypost/console/page';
import type { JSX } from 'preact';
import type { Waiver } from '../src/console/views.js';
import { addressOf } from './addresses.js';
import { FoldedTable } from './folded-table.js';

/** Each leads to the gate's answer for its version, which names what is waived. */
export function Waivers({ waivers, environment }: { waivers: Waiver[]; environment: string }): JSX.Element | null {
  if (waivers.length === 0) return null;
  const rows = waivers.map(({ appName, appVersion, findings, user, reason, until }) => (
    <tr>
      <td>
        <a href={addressOf('apps', appName, { environment, version: appVersion })}>
          {appName} {appVersion}
        </a>
      </td>
      <td class="prose">
        {reason}
        <div class="quiet">
          {user} waived {count(findings, 'finding')}
        </div>
      </td>
      <td>
        <span class="quiet">until</span> <Time at={until} />
      </td>
    </tr>
  ));
  return (
    <section class="card">
      <h2>
        Waivers in {environment} <small>{waivers.length}</small>
      </h2>
      <FoldedTable label="Waivers" columns={['App', 'Reason', 'Holds']} rows={rows} />
    </section>
  );
}
