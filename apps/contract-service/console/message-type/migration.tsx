import { count, Loaded, Table } from '@waypost/console/page';
import type { JSX } from 'preact';
import type { MigrationView, Step } from '../../src/console/views.js';
import { addressOf, viewOf } from '../addresses.js';
import { AppList } from '../app-list.js';
import { distinct, type Group } from '../groups.js';
import { Lines } from '../remarks.js';

interface Props {
  messageType: string;
  environment: string;
  /** Oldest first. */
  versions: string[];
  to?: string;
}

export function Migration({ messageType, environment, versions, to }: Props): JSX.Element | null {
  const choices = distinct([...versions.toReversed(), ...(to ? [to] : [])]);
  if (choices.length === 0) return null;
  return (
    <section class="card" aria-label="Migration">
      <h2>
        Bring every app in {environment} to {to ? `${messageType} ${to}` : 'one version'}
      </h2>
      <form class="controls fields">
        <input type="hidden" name="environment" value={environment} />
        <label>
          Type version
          <select name="to" value={to ?? choices[0]}>
            {choices.map((version) => (
              <option>{version}</option>
            ))}
          </select>
        </label>
        <button>Show the steps</button>
      </form>
      {to && (
        <Loaded load={viewOf<MigrationView>(['message-types', messageType, 'migration'], { environment, to })}>
          {(view) =>
            'steps' in view ? (
              <Steps {...view} messageType={messageType} environment={environment} />
            ) : (
              <div class={view.reason ? 'notice doubt' : 'notice bad'}>
                {view.reason && <p>No steps can be proved safe.</p>}
                <Lines text={view.message} />
              </div>
            )
          }
        </Loaded>
      )}
    </section>
  );
}

function Steps({
  steps,
  shortest,
  messageType,
  environment,
}: { steps: Step[]; shortest: boolean } & Pick<Props, 'messageType' | 'environment'>): JSX.Element {
  if (steps.length === 0) return <p class="notice good">Every app has that version already.</p>;
  return (
    <>
      <Table label="Steps" columns={['Step', 'Apps', 'Change']}>
        {stagesOf(steps).map((stage) => {
          const [{ role, topic, messageTypeVersion }] = stage;
          const number = steps.indexOf(stage[0]) + 1;
          return (
            <tr>
              <th scope="row" class="whole">
                {stage.length > 1 ? `${number}–${number + stage.length - 1}` : number}
              </th>
              <td>
                <AppList apps={stage} environment={environment} />
              </td>
              <td class="prose">
                {role === 'CONSUMER' ? 'Read' : 'Write'} {messageType} <strong>{messageTypeVersion}</strong>{' '}
                {role === 'CONSUMER' ? 'from' : 'to'}{' '}
                <a href={addressOf('environments', environment, { topic })}>{topic}</a>
              </td>
            </tr>
          );
        })}
      </Table>
      <p class="quiet">
        {count(steps.length, 'step')}. A step is one release of one app, and fits what runs by then. The apps of one row
        can go in any order.
        {!shortest && ' The search reached its limit, so fewer steps might do.'}
      </p>
    </>
  );
}

/** Joins neighbouring steps that make the same change. */
function stagesOf(steps: Step[]): Group<Step>[] {
  const changeOf = ({ role, topic, messageTypeVersion }: Step): string => [role, topic, messageTypeVersion].join(' ');
  const stages: Group<Step>[] = [];
  for (const step of steps) {
    const last = stages.at(-1);
    if (last && changeOf(last[0]) === changeOf(step)) last.push(step);
    else stages.push([step]);
  }
  return stages;
}
