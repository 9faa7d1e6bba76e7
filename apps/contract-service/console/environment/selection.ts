import type { CheckedLink } from '../../src/console/views.js';
import { matches } from '../addresses.js';

/** More than this makes a diagram that nobody can follow. */
const MOST_LINKS = 60;

export interface Topic {
  name: string;
  links: CheckedLink[];
  broken: boolean;
  /** What one of its message types lacks. */
  lacks?: 'producer' | 'consumer';
}

export interface Selection {
  filter: string;
  problemsOnly: boolean;
  app?: string;
  topic?: string;
}

/** Those with incompatible links first, then those with no counterpart. */
export function topicsOf(links: CheckedLink[]): Topic[] {
  const byName = new Map<string, CheckedLink[]>(links.map(({ topic }) => [topic, []]));
  for (const link of links) byName.get(link.topic)?.push(link);
  const topics = [...byName].map(([name, own]): Topic => {
    const alone = own.find(({ hasCounterpart }) => !hasCounterpart);
    const broken = own.some(({ conflicts }) => conflicts.length > 0);
    return { name, links: own, broken, lacks: alone && (alone.role === 'CONSUMER' ? 'producer' : 'consumer') };
  });
  const rank = ({ broken, lacks }: Topic): number => (broken ? 0 : lacks ? 1 : 2);
  return topics.sort(
    (one, other) => rank(one) - rank(other) || one.name.localeCompare(other.name, 'en', { numeric: true }),
  );
}

export function toneOf({ broken, lacks }: Topic): string {
  return broken ? 'bad' : lacks ? 'doubt' : '';
}

export function select(topics: Topic[], { filter, problemsOnly, app, topic }: Selection): Topic[] {
  return topics.filter(
    ({ name, links, broken, lacks }) =>
      (topic === undefined || name === topic) &&
      (app === undefined || links.some(({ appName }) => appName === app)) &&
      (!problemsOnly || broken || lacks) &&
      (matches(name, filter) ||
        links.some(({ appName, messageType }) => matches(appName, filter) || matches(messageType, filter))),
  );
}

/** The first topics that fit in a diagram, and at least one. */
export function drawable(topics: Topic[]): Topic[] {
  let links = 0;
  return topics.filter((topic, index) => (links += topic.links.length) <= MOST_LINKS || index === 0);
}
