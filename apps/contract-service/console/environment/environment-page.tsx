import { count, Heading, Loaded, matches, parameter, parameters, remember, type Query } from '@waypost/console/page';
import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import type { EnvironmentView, Waiver } from '../../src/console/views.js';
import { addressOf, viewOf } from '../addresses.js';
import { EnvironmentTabs } from '../environment-tabs.js';
import { UnknownApps } from '../unknown-apps.js';
import { Waivers } from '../waivers.js';
import { Diagram } from './diagram.js';
import { Problems } from './problems.js';
import { select, topicsOf, type Selection, type Topic } from './selection.js';
import { SideTable } from './side-table.js';
import { drawable, typesOf } from './sides.js';
import { StackedTopics } from './stacked-topics.js';

export function EnvironmentPage({ name, environments }: { name: string; environments: string[] }): JSX.Element {
  const [selection, setSelection] = useState<Selection>({
    filter: parameter('filter') ?? '',
    problemsOnly: parameters.has('problems'),
    app: parameter('app'),
    topic: parameter('topic'),
  });
  const change = (changes: Partial<Selection>): void => {
    setSelection({ ...selection, ...changes });
    remember(queryOf({ ...selection, ...changes }));
  };
  return (
    <>
      <Heading kind="Environment" name={name} />
      <EnvironmentTabs
        environments={environments}
        current={name}
        addressFor={(other) => addressOf('environments', other, queryOf(selection))}
      />
      <UnknownApps environment={name} />
      <Loaded load={viewOf<EnvironmentView>(['environments', name])}>
        {(view) =>
          view.links.length > 0 ? (
            <Landscape {...view} environment={name} selection={selection} change={change} />
          ) : (
            <>
              <NothingDeployed environment={name} />
              <Waivers waivers={view.waivers} environment={name} />
            </>
          )
        }
      </Loaded>
    </>
  );
}

function queryOf({ problemsOnly, ...rest }: Selection): Query {
  return { ...rest, problems: problemsOnly ? 'only' : undefined };
}

interface LandscapeProps extends EnvironmentView {
  environment: string;
  selection: Selection;
  change: (changes: Partial<Selection>) => void;
}

function Landscape({ links, waivers, environment, selection, change }: LandscapeProps): JSX.Element {
  const all = useMemo(() => topicsOf(links), [links]);
  const selected = select(all, selection);
  const drawn = drawable(selected, selection);
  const inFocus = selection.topic === undefined ? undefined : selected[0];
  // A waiver is for an app's version, whose topics may differ from those of the deployed one.
  const isSelected = ({ appName }: Waiver): boolean =>
    inFocus
      ? inFocus.links.some((link) => link.appName === appName)
      : appName === (selection.app ?? appName) && matches(appName, selection.filter);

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
      <Waivers waivers={waivers.filter(isSelected)} environment={environment} />
      {drawn.length > 0 ? (
        <section class="card">
          <Diagram topics={drawn} environment={environment} app={selection.app} />
          <StackedTopics topics={drawn} environment={environment} />
          <p class="quiet">
            Producers → topics → consumers, with the type version that each uses. ✕ marks an incompatible link, and ? a
            missing or unknown counterpart. Choose a box to focus on it.
          </p>
        </section>
      ) : (
        <NothingSelected all={all} selection={selection} environment={environment} />
      )}
      {inFocus &&
        (['PRODUCER', 'CONSUMER'] as const).map((role) => (
          <SideTable topic={inFocus} role={role} selection={selection} environment={environment} />
        ))}
    </>
  );
}

function NothingSelected({
  all,
  selection,
  environment,
}: {
  all: Topic[];
  selection: Selection;
  environment: string;
}): JSX.Element {
  if (select(all, { ...selection, problemsOnly: false }).length > 0)
    return <p class="notice good">There are no problems here.</p>;
  if (select(all, { ...selection, problemsOnly: false, filter: '' }).length > 0)
    return <p class="notice">No topic matches. Shorten the filter.</p>;
  return (
    <p class="notice">
      No known contract in {environment} names {selection.app ?? selection.topic}.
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
  const types = app === undefined ? typesOf(topics.flatMap(({ links }) => links)) : [];
  return (
    <p class="controls">
      <strong>Focused on {app ?? topic}</strong>
      {app !== undefined && <a href={addressOf('apps', app, { environment })}>Its updates</a>}
      {types.length === 1 &&
        types.map((type) => <a href={addressOf('message-types', type, { environment })}>Versions of {type}</a>)}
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
