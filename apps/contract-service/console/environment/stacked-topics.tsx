import type { JSX } from 'preact';
import type { Link } from '../../src/console/views.js';
import { addressOf } from '../addresses.js';
import { addressOfSide, crowdText, toneOf, useOf, type DrawnTopic } from './sides.js';
import { markOf } from './topic-problems.js';

/** Stands in for the diagram on a narrow screen: each topic with its producers above and its consumers below. */
export function StackedTopics({ topics, environment }: { topics: DrawnTopic[]; environment: string }): JSX.Element {
  const lines = ({ name: topic, ...sides }: DrawnTopic, role: Link['role']): JSX.Element => (
    <>
      {sides[role].shown.map((party) => {
        const [[{ appName, appVersion }], { what, note }, tone] = [party, useOf(party), toneOf(party)];
        return (
          <p>
            <a href={addressOf('environments', environment, { app: appName })}>{appName}</a> {appVersion}{' '}
            <span class="quiet">
              {role === 'PRODUCER' ? 'writes' : 'reads'} {what}
            </span>{' '}
            <span class={tone && `badge ${tone}`}>{note}</span>
          </p>
        );
      })}
      {sides[role].crowd.length > 0 && (
        <p>
          <a href={addressOfSide(environment, topic, role)}>{crowdText(sides[role].crowd, role).join(', ')}</a>
        </p>
      )}
    </>
  );
  return (
    <ul class="stacked" aria-label="Producers, topics and consumers">
      {topics.map((topic) => (
        <li>
          {lines(topic, 'PRODUCER')}
          <a
            class={`stacked-topic ${topic.problems[0]?.tone ?? ''}`}
            href={addressOf('environments', environment, { topic: topic.name })}
          >
            <strong>{topic.name}</strong> {topic.problems.map(markOf).join(' ')}
          </a>
          {lines(topic, 'CONSUMER')}
        </li>
      ))}
    </ul>
  );
}
