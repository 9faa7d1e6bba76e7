import { count } from '@waypost/console/page';
import type { CheckedLink, Link } from '../../src/console/views.js';
import { addressOf } from '../addresses.js';
import { distinct, groupsOf, type Group } from '../groups.js';
import { concerns, type Selection, type Topic } from './selection.js';

/** More than this makes a diagram that nobody can follow. */
const MOST_LINES = 60;
/** Of the producers, or the consumers, of one topic. */
const MOST_ON_A_SIDE = 4;

/** One app's links in one role on one topic. The diagram has one line for them. */
export type Party = Group<CheckedLink>;

/** The apps on one side of a topic that are drawn, and the crowd that is only counted. */
export interface Side {
  shown: Party[];
  crowd: Party[];
}

export type DrawnTopic = Topic & Record<Link['role'], Side>;

export const isBroken = ({ conflicts }: CheckedLink): boolean => conflicts.length > 0;
export const isUnknown = ({ unknown }: CheckedLink): boolean => unknown;
export const typesOf = (links: Link[]): string[] => distinct(links.map(({ messageType }) => messageType));

export function toneOf(links: CheckedLink[]): 'bad' | 'doubt' | '' {
  return links.some(isBroken) ? 'bad' : links.some(isUnknown) ? 'doubt' : '';
}

/** The selected apps first, then the incompatible ones, then the unknown ones. */
export function partiesOf({ links }: Topic, role: Link['role'], selection: Selection): Party[] {
  const rank = (party: Party): number =>
    (party.some((link) => concerns(selection, link)) ? 3 : 0) + ['', 'doubt', 'bad'].indexOf(toneOf(party));
  return groupsOf(
    links.filter((link) => link.role === role),
    ({ appName }) => appName,
  ).sort(
    (one, other) => rank(other) - rank(one) || one[0].appName.localeCompare(other[0].appName, 'en', { numeric: true }),
  );
}

/** The first topics that fit in a diagram. */
export function drawable(topics: Topic[], selection: Selection): DrawnTopic[] {
  const sideOf = (topic: Topic, role: Link['role']): Side => {
    const all = partiesOf(topic, role, selection);
    const cut = all.length > MOST_ON_A_SIDE ? MOST_ON_A_SIDE - 1 : all.length;
    return { shown: all.slice(0, cut), crowd: all.slice(cut) };
  };
  let drawn = 0;
  return topics
    .slice(0, MOST_LINES)
    .map((topic) => ({ ...topic, PRODUCER: sideOf(topic, 'PRODUCER'), CONSUMER: sideOf(topic, 'CONSUMER') }))
    .filter(({ PRODUCER, CONSUMER }) => (drawn += PRODUCER.shown.length + CONSUMER.shown.length) <= MOST_LINES);
}

/** What an app uses: its one type with the version, or how many types with what is wrong. */
export function useOf(party: Party): { what: string; note?: string } {
  const [types, broken] = [typesOf(party), typesOf(party.filter(isBroken))];
  const what = types.length > 1 ? count(types.length, 'type') : types.join();
  if (toneOf(party) === 'doubt') return { what, note: '? unknown' };
  if (types.length > 1) return { what, note: broken.length > 0 ? `✕ ${broken.length} of them` : undefined };
  const versions = distinct(party.map(({ messageTypeVersion }) => messageTypeVersion)).join(', ');
  return { what, note: broken.length > 0 ? `✕ ${versions}` : versions };
}

export function crowdText(crowd: Party[], role: Link['role']): string[] {
  const [broken = 0, unknown = 0] = [isBroken, isUnknown].map((is) => crowd.filter((party) => party.some(is)).length);
  return [
    count(crowd.length, `more ${role.toLowerCase()}`),
    ...(unknown > 0 ? [`? ${unknown} unknown`] : []),
    ...(broken > 0 ? [`✕ ${broken} incompatible`] : []),
  ];
}

/** The id of the table that lists one side of the topic in focus. */
export const anchorOf = (role: Link['role']): string => `${role.toLowerCase()}s`;

export function addressOfSide(environment: string, topic: string, role: Link['role']): string {
  return `${addressOf('environments', environment, { topic })}#${anchorOf(role)}`;
}
