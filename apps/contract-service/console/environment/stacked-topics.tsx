import type { JSX } from 'preact';
import type { CheckedLink } from '../../src/console/views.js';
import { addressOf } from '../addresses.js';
import { Badge } from '../parts.js';
import { toneOf, type Topic } from './selection.js';

/** Stands in for the diagram on a narrow screen: each topic with its producers above and its consumers below. */
export function StackedTopics({ topics, environment }: { topics: Topic[]; environment: string }): JSX.Element {
  const lines = (links: CheckedLink[], wanted: CheckedLink['role']): JSX.Element[] =>
    links
      .filter(({ role }) => role === wanted)
      .map(({ appName, appVersion, messageType, messageTypeVersion, conflicts }) => (
        <p>
          <a href={addressOf('environments', environment, { app: appName })}>{appName}</a> {appVersion}{' '}
          <span class="quiet">
            {wanted === 'PRODUCER' ? 'writes' : 'reads'} {messageType}
          </span>{' '}
          {conflicts.length > 0 ? <Badge tone="bad">{messageTypeVersion}</Badge> : messageTypeVersion}
        </p>
      ));
  return (
    <ul class="stacked" aria-label="Producers, topics and consumers">
      {topics.map((topic) => (
        <li>
          {lines(topic.links, 'PRODUCER')}
          <a
            class={`stacked-topic ${toneOf(topic)}`}
            href={addressOf('environments', environment, { topic: topic.name })}
          >
            <strong>{topic.name}</strong>
            {topic.broken && ' ✕ incompatible'}
            {topic.lacks && ` ? no ${topic.lacks}`}
          </a>
          {lines(topic.links, 'CONSUMER')}
        </li>
      ))}
    </ul>
  );
}
