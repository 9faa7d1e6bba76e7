import { matches } from '@waypost/console/page';
import type { CheckedLink } from '../../src/console/views.js';

/** More than this makes a diagram that nobody can follow. */
const MOST_LINKS = 60;
/** Of the producers, or the consumers, of one topic. */
const MOST_ON_A_SIDE = 4;

export interface Topic {
  name: string;
  links: CheckedLink[];
  broken: boolean;
  /** What one of its message types lacks. */
  lacks?: 'producer' | 'consumer';
}

/** The links on one side of a topic that are drawn, and the crowd that is only counted. */
export interface Side {
  shown: CheckedLink[];
  crowd: CheckedLink[];
}

export type DrawnTopic = Topic & Record<CheckedLink['role'], Side>;

export interface Selection {
  filter: string;
  problemsOnly: boolean;
  app?: string;
  topic?: string;
}

export const isBroken = ({ conflicts }: CheckedLink): boolean => conflicts.length > 0;

/** Those with incompatible links first, then those with no counterpart. */
export function topicsOf(links: CheckedLink[]): Topic[] {
  const byName = new Map<string, CheckedLink[]>(links.map(({ topic }) => [topic, []]));
  for (const link of links) byName.get(link.topic)?.push(link);
  const topics = [...byName].map(([name, own]): Topic => {
    const alone = own.find(({ hasCounterpart }) => !hasCounterpart);
    return {
      name,
      links: own,
      broken: own.some(isBroken),
      lacks: alone && (alone.role === 'CONSUMER' ? 'producer' : 'consumer'),
    };
  });
  const rank = ({ broken, lacks }: Topic): number => (broken ? 0 : lacks ? 1 : 2);
  return topics.sort(
    (one, other) => rank(one) - rank(other) || one.name.localeCompare(other.name, 'en', { numeric: true }),
  );
}

export function toneOf({ broken, lacks }: Topic): string {
  return broken ? 'bad' : lacks ? 'doubt' : '';
}

/** Whether the selection is about this link itself, and not only about another on its topic. */
export function concerns(
  { filter, app, topic }: Selection,
  link: Pick<CheckedLink, 'appName' | 'messageType' | 'topic'>,
): boolean {
  return (
    link.topic === (topic ?? link.topic) &&
    link.appName === (app ?? link.appName) &&
    [link.topic, link.appName, link.messageType].some((name) => matches(name, filter))
  );
}

export function select(topics: Topic[], selection: Selection): Topic[] {
  const isWanted = (link: CheckedLink): boolean =>
    concerns(selection, link) && (!selection.problemsOnly || isBroken(link) || !link.hasCounterpart);
  return topics.filter(({ links }) => links.some(isWanted));
}

/** The first topics that fit in a diagram. In a crowd, the selected links are drawn first, and then the incompatible ones. */
export function drawable(topics: Topic[], selection: Selection): DrawnTopic[] {
  const rank = (link: CheckedLink): number => (concerns(selection, link) ? 2 : 0) + Number(isBroken(link));
  const sideOf = ({ links }: Topic, wanted: CheckedLink['role']): Side => {
    const all = links.filter(({ role }) => role === wanted).sort((one, other) => rank(other) - rank(one));
    const cut = all.length > MOST_ON_A_SIDE ? MOST_ON_A_SIDE - 1 : all.length;
    return { shown: all.slice(0, cut), crowd: all.slice(cut) };
  };
  let drawn = 0;
  return topics
    .slice(0, MOST_LINKS)
    .map((topic) => ({ ...topic, PRODUCER: sideOf(topic, 'PRODUCER'), CONSUMER: sideOf(topic, 'CONSUMER') }))
    .filter(({ PRODUCER, CONSUMER }) => (drawn += PRODUCER.shown.length + CONSUMER.shown.length) <= MOST_LINKS);
}

export function crowdText(crowd: CheckedLink[]): string[] {
  const broken = crowd.filter(isBroken).length;
  return [
    `${crowd.length} more ${crowd[0]?.role.toLowerCase() ?? ''}s`,
    ...(broken > 0 ? [`✕ ${broken} incompatible`] : []),
  ];
}
