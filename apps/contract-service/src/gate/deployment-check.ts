import { changeFindings } from './change-findings.js';
import type { Comparisons } from './comparisons.js';
import { byCode, tellSome } from './conflicts.js';
import { counterpartFindings, meetingsOf } from './counterpart-findings.js';
import { excuse } from './excuses.js';
import type { Finding, Question } from './finding.js';
import { interactionOf, namesOf } from './interaction.js';
import { decoderDefects, similarTopics } from './notices.js';
import type { Applicant, Situation } from './situation.js';
import { unknownFindings } from './unknown-findings.js';
import { isWarning, type Excused, type Verdict } from './verdict.js';

export interface Rules {
  /** Whether a warning makes the answer a no. */
  strict: boolean;
  /** Whether to excuse what the app's deployed version has wrong as well. */
  baseline: boolean;
  comparisons: Comparisons;
}

/** Everything that speaks against a version, before any of it is excused. */
export function findingsOf(question: Question, meetings = meetingsOf(question)): Finding[] {
  return [...unknownFindings(question), ...counterpartFindings(meetings, question), ...changeFindings(question)];
}

export function blocks({ code }: Finding, { strict }: Pick<Rules, 'strict'>): boolean {
  return strict || !isWarning({ code });
}

/** Whether a version can be deployed beside what runs in an environment, and what is about to. */
export function checkDeployment(applicant: Applicant, situation: Situation, rules: Rules): Verdict {
  const question = { applicant, situation, comparisons: rules.comparisons };
  const meetings = meetingsOf(question);
  const { existing, waived, open } = excuse(findingsOf(question, meetings), question, rules);
  const compatible = !open.some((finding) => blocks(finding, rules));

  const { counterparts, itself, replaced, backlog } = meetings;
  const conflicts = open.filter(({ conflict }) => conflict);
  const warnings = byCode(open.filter(isWarning));
  const conflicting = new Set(conflicts.map(({ target }) => target));
  const inTheWay = counterparts
    .map(({ target }) => target)
    .filter((one) => one.standing === 'reserved' && conflicting.has(one));
  const isExcused = existing.length + waived.length > 0;
  const { waiver } = applicant;
  const sentences = [
    open.find(({ code }) => code === 'UNKNOWN_CONTRACTS')?.message ??
      summaryOf(question, { compatible, isExcused, warnings, conflicts: conflicts.length, met: counterparts.length }),
    tellSome(conflicts.map(({ message }) => message)),
    inTheWay.length > 0 && `Reserved, and not yet deployed: ${namesOf(inTheWay)}.`,
    warnings.find(({ code }) => code === 'UNKNOWN_COUNTERPART')?.message,
    existing.length > 0 && `It shares ${existing.length} finding(s) with the deployed version.`,
    waived.length > 0 &&
      waiver &&
      `${waiver.username} has waived ${waived.length} finding(s) until ${waiver.expiresAt.toISOString()}: ${JSON.stringify(waiver.reason)}.`,
  ];
  const around = situation.contracts.filter(({ standing }) => standing !== 'retired');
  return {
    compatible,
    message: sentences.filter(Boolean).join(' '),
    interactions: [...new Set(counterparts.map(({ target }) => target))].map(interactionOf),
    incompatibilities: conflicts.flatMap(({ conflict }) => conflict ?? []),
    warnings,
    notices: byCode([
      ...similarTopics(applicant.own ?? [], around),
      ...decoderDefects([...counterparts, ...itself, ...replaced, ...backlog], rules.comparisons),
    ]),
    existing: listed(existing),
    waived: listed(waived),
  };
}

function listed(findings: Finding[]): Excused[] {
  return [
    ...findings.flatMap(({ code, message, conflict }) => (conflict ? { code, message, ...conflict } : [])),
    ...byCode(findings.filter(({ conflict }) => !conflict)),
  ];
}

interface Outcome extends Pick<Verdict, 'compatible' | 'warnings'> {
  isExcused: boolean;
  conflicts: number;
  met: number;
}

function summaryOf({ applicant, situation: { environment } }: Question, outcome: Outcome): string {
  const [app, { appName, own }] = [namesOf([applicant]), applicant];
  if (outcome.conflicts > 0) return `${app} is not compatible with ${environment}.`;
  if (!outcome.compatible) {
    const codes = outcome.warnings.map(({ code }) => code).join(', ');
    return `${app} is held back from ${environment}, because the check is strict and has warnings: ${codes}.`;
  }
  if (outcome.isExcused) return `${app} may be deployed in ${environment}, though the check has findings.`;
  if (!own) return `${appName} has never uploaded contracts, so there is nothing to compare.`;
  if (own.length === 0) return `${app} has no contracts: its upload is empty.`;
  return outcome.met === 0
    ? `${app} has no counterparts in ${environment}.`
    : `${app} is compatible with its counterparts in ${environment}.`;
}
