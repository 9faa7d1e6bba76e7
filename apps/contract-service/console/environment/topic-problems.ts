import type { Tone } from '@waypost/console/page';
import type { CheckedLink, Misfit } from '../../src/console/views.js';

const SIGNS = { bad: '✕', doubt: '?', neutral: '•' };
const SEVERITIES = { bad: 3, doubt: 2, neutral: 1 };

/** One link's part in a problem. */
export interface Case {
  link: CheckedLink;
  /** The apps on the other side that it affects. */
  others: string[];
  /** The producer that the link, a consumer's, does not fit. */
  misfit?: Misfit;
}

/** All that is wrong in one way on one topic, however many apps it concerns. */
export interface Problem {
  kind: 'incompatible' | 'unknown' | 'alone' | 'decoder';
  title: string;
  tone: Exclude<Tone, 'good'>;
  topic: string;
  cases: Case[];
}

/** `links` are those of one topic. The gravest problem comes first. */
export function problemsOn(links: CheckedLink[]): Problem[] {
  const [producers, consumers] = [
    links.filter(({ role }) => role === 'PRODUCER'),
    links.filter(({ role }) => role === 'CONSUMER'),
  ];
  const misfits = (list: 'conflicts' | 'decoderDefects'): Case[] =>
    consumers.flatMap((link) => link[list].map((misfit) => ({ link, misfit, others: [misfit.appName] })));
  const unknown = (side: CheckedLink[], opposite: CheckedLink[]): Case[] =>
    side
      .filter((link) => link.unknown)
      .map((link) => ({
        link,
        others: opposite.flatMap((other) => (other.messageType === link.messageType ? other.appName : [])),
      }));
  const alone = (side: CheckedLink[]): Case[] =>
    side.filter((link) => !link.hasCounterpart && !link.unknown).map((link) => ({ link, others: [] }));

  const all: Omit<Problem, 'topic'>[] = [
    { kind: 'incompatible', title: 'Incompatible', tone: 'bad', cases: misfits('conflicts') },
    { kind: 'unknown', title: 'Unknown producer', tone: 'doubt', cases: unknown(producers, consumers) },
    { kind: 'unknown', title: 'Unknown consumer', tone: 'doubt', cases: unknown(consumers, producers) },
    { kind: 'alone', title: 'No producer', tone: 'doubt', cases: alone(consumers) },
    { kind: 'alone', title: 'No consumer', tone: 'doubt', cases: alone(producers) },
    { kind: 'decoder', title: 'Decoder defect', tone: 'neutral', cases: misfits('decoderDefects') },
  ];
  return all.flatMap((problem) => (problem.cases[0] ? { ...problem, topic: problem.cases[0].link.topic } : []));
}

export function severityOf(problem?: Problem): number {
  return problem ? SEVERITIES[problem.tone] : 0;
}

/** As in "✕ incompatible". */
export function markOf({ tone, title }: Problem): string {
  return `${SIGNS[tone]} ${title.toLowerCase()}`;
}
