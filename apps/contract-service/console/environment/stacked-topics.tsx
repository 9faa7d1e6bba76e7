import { Badge } from '@waypost/console/page';
import type { JSX } from 'preact';
import type { CheckedLink } from '../../src/console/views.js';
import { addressOf } from '../addresses.js';
import { crowdText, toneOf, type DrawnTopic } from './selection.js';

/** Stands in for the diagram on a narrow screen: each topic with its producers above and its consumers below. */
export function StackedTopics({ topics, environment }: { topics: DrawnTopic[]; environment: string }): JSX.Element {
  const lines = ({ name: topic, ...sides }: DrawnTopic, wanted: CheckedLink['role']): JSX.Element => (
    <>
      {sides[wanted].shown.map(({ appName, appVersion, messageType, messageTypeVersion, conflicts }) => (
        <p>
          <a href={addressOf('environments', environment, { app: appName })}>{appName}</a> {appVersion}{' '}
          <span class="quiet">
            {wanted === 'PRODUCER' ? 'writes' : 'reads'} {messageType}
          </span>{' '}
          {conflicts.length > 0 ? <Badge tone="bad">{messageTypeVersion}</Badge> : messageTypeVersion}
        </p>
      ))}
      {sides[wanted].crowd.length > 0 && (
        <p>
          <a href={addressOf('environments', environment, { topic })}>{crowdText(sides[wanted].crowd).join(', ')}</a>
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
            class={`stacked-topic ${toneOf(topic)}`}
            href={addressOf('environments', environment, { topic: topic.name })}
          >
            <strong>{topic.name}</strong>
            {topic.broken && ' ✕ incompatible'}
            {topic.lacks && ` ? no ${topic.lacks}`}
          </a>
          {lines(topic, 'CONSUMER')}
        </li>
      ))}
    </ul>
  );
}
