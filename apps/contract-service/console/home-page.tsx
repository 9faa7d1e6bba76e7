import { Heading, HOME, matches, parameter } from '@waypost/console/page';
import type { JSX } from 'preact';
import type { Overview } from '../src/console/views.js';
import { addressOf, type Section } from './addresses.js';

const MOST_LISTED = 100;

interface Entry {
  name: string;
  note?: string;
  address: string;
}

export function HomePage({ overview, only }: { overview: Overview; only?: string }): JSX.Element {
  const search = parameter('q') ?? '';
  const entries = (section: Section, names: string[]): Entry[] =>
    names.map((name) => ({ name, address: addressOf(section, name) }));
  const topics = overview.topics.map(({ topic, environment }) => {
    return { name: topic, note: environment, address: addressOf('environments', environment, { topic }) };
  });
  const groups = Object.entries({
    Environments: entries('environments', overview.environments),
    Apps: entries('apps', overview.apps),
    'Message types': entries('message-types', overview.messageTypes),
    Topics: topics,
  })
    .map(([title, all]) => ({ title, found: all.filter(({ name }) => matches(name, search)) }))
    .filter(({ title, found }) => found.length > 0 && title === (only ?? title));

  return (
    <>
      <Heading name={search ? `Results for “${search}”` : (only ?? 'Who reads and writes what')} />
      {groups.length === 0 && (search ? <NothingFound /> : <NothingYet />)}
      <div class="columns">
        {groups.map((group) => (
          <Group {...group} most={only ? Infinity : MOST_LISTED} />
        ))}
      </div>
    </>
  );
}

function Group({ title, found, most }: { title: string; found: Entry[]; most: number }): JSX.Element {
  return (
    <section class="card">
      <h2>
        {title} <small>{found.length}</small>
      </h2>
      <ul class="plain names">
        {found.slice(0, most).map(({ name, note, address }) => (
          <li>
            <a href={address}>
              {name} {note && <small>{note}</small>}
            </a>
          </li>
        ))}
      </ul>
      {found.length > most && <p class="quiet">Search to find the other {found.length - most}.</p>}
    </section>
  );
}

function NothingFound(): JSX.Element {
  return (
    <p class="notice">
      No name holds that text. Try a shorter part of it, or <a href={HOME}>see everything</a>.
    </p>
  );
}

function NothingYet(): JSX.Element {
  return (
    <p class="notice">
      Nothing has been uploaded yet. Apps appear here once their pipelines run <code>waypost contracts upload</code> and{' '}
      <code>waypost record-deployment</code>.
    </p>
  );
}
