import { Badge, count, Table } from '@waypost/console/page';
import type { JSX } from 'preact';
import type { Update } from '../../src/console/views.js';
import { addressOf } from '../addresses.js';
import { AppList } from '../app-list.js';
import { distinct, groupsOf, someOf, type Group } from '../groups.js';
import { Remarks } from '../remarks.js';

/** More versions than this that fare alike share a row. */
const MOST_ALIKE = 3;
const MOST_FIELDS = 10;

const ROLLOUTS: Record<Update['rollout'], string> = {
  'any-order': 'In any order',
  'consumers-first': 'Consumers first',
  'producers-first': 'Producers first',
  'in-steps': 'Through other versions',
  'not-in-place': 'Not in place',
};

interface Place {
  messageType: string;
  environment: string;
}

export function Updates({ updates, ...place }: Place & { updates: Update[] }): JSX.Element {
  const rows = groupsOf(updates, fateOf)
    .flatMap((alike) => (alike.length > MOST_ALIKE ? [alike] : alike.map((one): Group<Update> => [one])))
    .sort(([one], [other]) => updates.indexOf(one) - updates.indexOf(other));
  return (
    <Table label={`Updates of ${place.messageType}`} columns={['Version', 'For this app', 'Rollout', 'Why']}>
      {rows.map((alike) => (
        <Row alike={alike} {...place} />
      ))}
    </Table>
  );
}

function fateOf(update: Update): unknown {
  const { safe, rollout, blockers } = update;
  return [safe, rollout, distinct(blockers.map(({ appName }) => appName)).sort(), codesOf(update)];
}

function codesOf({ problem, refusals = [], notices }: Update): string[] {
  return [
    ...(problem ? ['Its schema cannot be read'] : []),
    ...refusals.map(({ code }) => `The strict gate refuses: ${code}`),
    ...notices.map(({ code }) => `Notice: ${code}`),
  ];
}

function Row({ alike, ...place }: Place & { alike: Group<Update> }): JSX.Element {
  const [first] = alike;
  const { safe, problem, rollout } = first;
  const newest = (alike.at(-1) ?? first).version;
  const summary = summaryOf(alike);
  return (
    <tr>
      <th scope="row" class="whole">
        {alike.length > 1 ? count(alike.length, 'version') : newest}
        {alike.length > 1 && (
          <div class="quiet">
            {first.version} … {newest}
          </div>
        )}
      </th>
      <td>
        {problem ? (
          <Badge tone="doubt">Unreadable</Badge>
        ) : (
          <Badge tone={safe ? 'good' : 'bad'}>{safe ? 'Safe' : 'Blocked'}</Badge>
        )}
      </td>
      <td class="whole">
        <a href={stepsTo(newest, place)} title={`The steps to ${newest}`}>
          {ROLLOUTS[rollout]}
        </a>
      </td>
      <td class="prose">
        {alike.length > 1 ? (
          <details>
            <summary>{summary ?? 'Which versions'}</summary>
            <div class="nested">
              {alike.map((update) => (
                <Version update={update} {...place} />
              ))}
            </div>
          </details>
        ) : (
          summary && (
            <details>
              <summary>{summary}</summary>
              <Reasons update={first} {...place} />
            </details>
          )
        )}
      </td>
    </tr>
  );
}

function stepsTo(to: string, { messageType, environment }: Place): string {
  return addressOf('message-types', messageType, { environment, to });
}

function fieldsOf(blockers: Update['blockers']): string {
  return someOf(blockers.map(({ part, location }) => (part === 'key' ? `the key's ${location}` : location)));
}

function summaryOf(alike: Group<Update>): JSX.Element | undefined {
  const blockers = alike.flatMap((update) => update.blockers);
  const codes = codesOf(alike[0]).join('. ');
  if (blockers.length === 0) return codes ? <>{codes}</> : undefined;
  return (
    <>
      Does not fit {someOf(blockers.map(({ appName }) => appName))}, at <code>{fieldsOf(blockers)}</code>
      {codes && `. ${codes}`}
    </>
  );
}

/** One of the versions that share a row. */
function Version({ update, ...place }: Place & { update: Update }): JSX.Element {
  const steps = <a href={stepsTo(update.version, place)}>The steps to {update.version}</a>;
  if (!summaryOf([update])) return <div>{steps}</div>;
  return (
    <details>
      <summary>
        {update.version}
        {update.blockers.length > 0 && (
          <>
            , at <code>{fieldsOf(update.blockers)}</code>
          </>
        )}
      </summary>
      <Reasons update={update} {...place} />
      <p class="nested">{steps}</p>
    </details>
  );
}

function Reasons({ update, environment }: Place & { update: Update }): JSX.Element {
  const { problem, refusals = [], notices, blockers, omittedBlockers } = update;
  const fields = groupsOf(blockers, ({ part, location, message, role, topic }) => [
    part,
    location,
    message,
    role,
    topic,
  ]);
  return (
    <div class="nested">
      {problem}
      <ul class="plain">
        {fields.slice(0, MOST_FIELDS).map((apps) => (
          <li>
            At <code>{fieldsOf(apps)}</code>, for the {apps[0].role.toLowerCase()}
            {apps.length > 1 && 's'} on {apps[0].topic}: <AppList apps={apps} environment={environment} />
            <div class="quiet">{apps[0].message}</div>
          </li>
        ))}
      </ul>
      {(fields.length > MOST_FIELDS || omittedBlockers !== undefined) && (
        <p class="quiet">
          There are more, which <code>waypost explain</code> lists.
        </p>
      )}
      <Remarks kind="Warning" remarks={refusals} />
      <Remarks kind="Notice" remarks={notices} />
    </div>
  );
}
