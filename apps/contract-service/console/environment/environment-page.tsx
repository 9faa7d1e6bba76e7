import { count, Heading, Loaded, parameter, parameters, remember } from '@waypost/console/page';
import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import type { EnvironmentView } from '../../src/console/views.js';
import { addressOf, viewOf } from '../addresses.js';
import { DeployedContracts } from '../deployed-contracts.js';
import { EnvironmentTabs } from '../environment-tabs.js';
import { UnknownApps } from '../unknown-apps.js';
import { Diagram } from './diagram.js';
import { Problems } from './problems.js';
import { drawable, select, topicsOf, type Selection, type Topic } from './selection.js';
import { StackedTopics } from './stacked-topics.js';

export function EnvironmentPage({ name, environments }: { name: string; environments: string[] }): JSX.Element {
  return (
    <>
      <Heading kind="Environment" name={name} />
      <EnvironmentTabs
        environments={environments}
        current={name}
        addressFor={(other) => addressOf('environments', other)}
      />
      <UnknownApps environment={name} />
      <Loaded load={viewOf<EnvironmentView>(['environments', name])}>
        {({ links }) =>
          links.length > 0 ? <Landscape links={links} environment={name} /> : <NothingDeployed environment={name} />
        }
      </Loaded>
    </>
  );
}

function Landscape({ links, environment }: Pick<EnvironmentView, 'links'> & { environment: string }): JSX.Element {
  const all = useMemo(() => topicsOf(links), [links]);
  const [selection, setSelection] = useState<Selection>({
    filter: parameter('filter') ?? '',
    problemsOnly: parameters.has('problems'),
    app: parameter('app'),
    topic: parameter('topic'),
  });
  const change = (changes: Partial<Selection>): void => {
    const { problemsOnly, ...rest } = { ...selection, ...changes };
    setSelection({ problemsOnly, ...rest });
    remember({ ...rest, problems: problemsOnly ? 'only' : undefined });
  };
  const selected = select(all, selection);
  const drawn = drawable(selected, selection);

  return (
    <>
      <div class="controls">
        <input
          type="search"
          aria-label="Filter"
          placeholder="Filter by app, topic or type"
          value={selection.filter}
          onInput={(event) => change({ filter: event.currentTarget.value })}
        />
        <label>
          <input
            type="checkbox"
            checked={selection.problemsOnly}
            onChange={(event) => change({ problemsOnly: event.currentTarget.checked })}
          />{' '}
          Problems only
        </label>
        <span class="quiet" role="status">
          {summaryOf(all, selected, drawn)}
        </span>
      </div>
      <Focus selection={selection} topics={selected} environment={environment} />
      <Problems topics={selected} selection={selection} environment={environment} />
      {drawn.length > 0 ? (
        <section class="card">
          <Diagram topics={drawn} environment={environment} app={selection.app} />
          <StackedTopics topics={drawn} environment={environment} />
          <p class="quiet">
            Producers → topics → consumers, with the version that each uses. ✕ marks an incompatible link, and ? a topic
            with no counterpart. Choose a box to focus on it.
          </p>
        </section>
      ) : (
        <NothingSelected all={all} selection={selection} />
      )}
      {selection.topic !== undefined && selected[0] && (
        <DeployedContracts links={selected[0].links} environment={environment} />
      )}
    </>
  );
}

function NothingSelected({ all, selection }: { all: Topic[]; selection: Selection }): JSX.Element {
  if (select(all, { ...selection, problemsOnly: false }).length > 0)
    return <p class="notice good">There are no problems here.</p>;
  return (
    <p class="notice">
      No topic matches. {selection.filter.trim() ? 'Shorten the filter.' : 'Show all topics instead.'}
    </p>
  );
}

function summaryOf(all: Topic[], selected: Topic[], drawn: Topic[]): string {
  if (drawn.length < selected.length)
    return `Drawing ${drawn.length} of ${count(selected.length, 'topic')}, problems first. Filter or focus to see the others.`;
  return selected.length < all.length
    ? `${selected.length} of ${count(all.length, 'topic')}`
    : count(all.length, 'topic');
}

function Focus({
  selection: { app, topic },
  topics,
  environment,
}: {
  selection: Selection;
  topics: Topic[];
  environment: string;
}): JSX.Element | null {
  if (app === undefined && topic === undefined) return null;
  const types =
    app === undefined ? [...new Set(topics.flatMap(({ links }) => links.map(({ messageType }) => messageType)))] : [];
  return (
    <p class="controls">
      <strong>Focused on {app ?? topic}</strong>
      {app !== undefined && <a href={addressOf('apps', app, { environment })}>Its updates</a>}
      {types.map((type) => (
        <a href={addressOf('message-types', type, { environment })}>Versions of {type}</a>
      ))}
      <a href={addressOf('environments', environment)}>Show all topics</a>
    </p>
  );
}

function NothingDeployed({ environment }: { environment: string }): JSX.Element {
  return (
    <p class="notice">
      No app with contracts is deployed in {environment}. Pipelines report deployments with{' '}
      <code>waypost record-deployment</code>.
    </p>
  );
}
