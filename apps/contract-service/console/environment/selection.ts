import { matches } from '@waypost/console/page';
import type { CheckedLink, Link } from '../../src/console/views.js';
import { groupsOf } from '../groups.js';
import { problemsOn, severityOf, type Problem } from './topic-problems.js';

export interface Topic {
  name: string;
  links: CheckedLink[];
  /** The gravest first. */
  problems: Problem[];
}

export interface Selection {
  filter: string;
  problemsOnly: boolean;
  app?: string;
  topic?: string;
}

/** Those with the gravest problems first. */
export function topicsOf(links: CheckedLink[]): Topic[] {
  return groupsOf(links, ({ topic }) => topic)
    .map((own) => ({ name: own[0].topic, links: own, problems: problemsOn(own) }))
    .sort(
      (one, other) =>
        severityOf(other.problems[0]) - severityOf(one.problems[0]) ||
        one.name.localeCompare(other.name, 'en', { numeric: true }),
    );
}

/** Whether the selection is about this link itself, and not only about another on its topic. */
export function concerns(
  { filter, app, topic }: Selection,
  link: Pick<Link, 'appName' | 'messageType' | 'topic'>,
): boolean {
  return (
    link.topic === (topic ?? link.topic) &&
    link.appName === (app ?? link.appName) &&
    [link.topic, link.appName, link.messageType].some((name) => matches(name, filter))
  );
}

/** Its problems, with only the cases in which something selected takes part. */
export function selectedProblems({ name: topic, problems }: Topic, selection: Selection): Problem[] {
  return problems.flatMap((problem) => {
    const cases = problem.cases.filter(({ link: { appName, messageType }, others }) =>
      [appName, ...others].some((name) => concerns(selection, { appName: name, messageType, topic })),
    );
    return cases.length > 0 ? { ...problem, cases } : [];
  });
}

export function select(topics: Topic[], selection: Selection): Topic[] {
  return topics.filter((topic) =>
    selection.problemsOnly
      ? selectedProblems(topic, selection).length > 0
      : topic.links.some((link) => concerns(selection, link)),
  );
}
