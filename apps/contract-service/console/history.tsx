import { Heading, HOME, Loaded, Pager, parameter, Table, Time, withQuery } from '@waypost/console/page';
import type { JSX } from 'preact';
import type { HistoryView } from '../src/console/views.js';
import { addressOf, viewOf } from './addresses.js';

const ACTIONS = {
  UPLOADED: 'Uploaded',
  CONTRACT_DELETED: 'Contract deleted',
  RESERVED: 'Reserved',
  RESERVATION_CANCELLED: 'Reservation cancelled',
  WAIVED: 'Waived',
  DEPLOYED: 'Deployed',
  UNDEPLOYED: 'Undeployed',
};

export function HistoryPage({ environments }: { environments: string[] }): JSX.Element {
  const [app, exact, environment, after] = ['app', 'exact', 'environment', 'after'].map(parameter);
  const addressAfter = (next?: string): string =>
    withQuery(`${HOME}/history`, { app, exact, environment, after: next });
  return (
    <>
      <Heading name="Who deployed what" />
      <section class="card">
        <form class="controls fields">
          <label>
            App <input name="app" defaultValue={app} placeholder="Any part of its name" />
          </label>
          <label class="choice">
            <input type="checkbox" name="exact" value="true" defaultChecked={exact === 'true'} /> Exact name
          </label>
          <label>
            Environment
            <select name="environment" value={environment?.toUpperCase() ?? ''}>
              <option value="">Any</option>
              {[...new Set([...environments, ...(environment ? [environment.toUpperCase()] : [])])].map((name) => (
                <option>{name}</option>
              ))}
            </select>
          </label>
          <button>Filter</button>
        </form>
        <History app={app} exact={exact} environment={environment} after={after} size="50" older={addressAfter} />
        <Pager links={{ Newest: after && addressAfter() }} />
      </section>
    </>
  );
}

type Props = Partial<Record<'app' | 'exact' | 'environment' | 'after' | 'size', string>> & {
  older: (after: string) => string;
};

export function History({ older, ...query }: Props): JSX.Element {
  return (
    <Loaded load={viewOf<HistoryView>(['history'], query)}>
      {({ entries, next }) =>
        entries.length === 0 ? (
          <p class="quiet">Nothing is recorded for this.</p>
        ) : (
          <>
            <Table label="History" columns={['When', 'What', 'App', 'Environment', 'By']}>
              {entries.map(({ at, action, appName, appVersion, environment, user, reason, contract }) => (
                <tr>
                  <td>
                    <Time at={at} />
                  </td>
                  <th scope="row">
                    {ACTIONS[action]}
                    {reason && <div class="quiet">{reason}</div>}
                    {contract && (
                      <div class="quiet">
                        {contract.messageType} {contract.messageTypeVersion} on {contract.topic}
                      </div>
                    )}
                  </th>
                  <td>
                    <a href={addressOf('apps', appName, { environment: environment ?? undefined })}>{appName}</a>{' '}
                    {appVersion}
                  </td>
                  <td>{environment && <a href={addressOf('environments', environment)}>{environment}</a>}</td>
                  <td class="quiet">{user}</td>
                </tr>
              ))}
            </Table>
            <Pager links={{ Older: next && older(next) }} />
          </>
        )
      }
    </Loaded>
  );
}
