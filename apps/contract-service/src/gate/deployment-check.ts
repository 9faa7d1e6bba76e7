import { changeFindings } from './change-findings.js';
import type { Comparisons } from './comparisons.js';
import { byCode, tellSome } from './conflicts.js';
import { counterpartFindings, meetingsOf } from './counterpart-findings.js';
import { keyOf, type Finding, type Question } from './finding.js';
import { interactionOf, isIncomplete, namesOf } from './interaction.js';
import { decoderDefects, similarTopics } from './notices.js';
import { isRunning, type Applicant, type Situation } from './situation.js';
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
  return [...unknowns(question), ...counterpartFindings(meetings, question), ...changeFindings(question)];
}

/** The findings that the baseline excuses, those that a waiver does, and the rest. */
export function sortedFindingsOf(
  question: Question,
  { baseline }: Pick<Rules, 'baseline'>,
  meetings = meetingsOf(question),
): Record<'existing' | 'waived' | 'open', Finding[]> {
  const [existing, fresh] = split(findingsOf(question, meetings), baseline ? baselineOf(question) : []);
  const [waived, open] = split(fresh, question.applicant.waiver?.findings ?? []);
  return { existing, waived, open };
}

export function blocks({ code }: Finding, { strict }: Pick<Rules, 'strict'>): boolean {
  return strict || !isWarning({ code });
}

/** Whether a version can be deployed beside what runs in an environment, and what is about to. */
export function checkDeployment(applicant: Applicant, situation: Situation, rules: Rules): Verdict {
  const question = { applicant, situation, comparisons: rules.comparisons };
  const meetings = meetingsOf(question);
  const { existing, waived, open } = sortedFindingsOf(question, rules, meetings);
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

/** The keys of what the app has wrong as it runs now, without anything that it has only uploaded or reserved. */
function baselineOf({ applicant: { appName }, situation, comparisons }: Question): string[] {
  const own = situation.contracts.filter((one) => one.appName === appName && isRunning(one));
  if (!own[0]) return [];
  const applicant = { appName, appVersion: own[0].appVersion, appHasUploads: true, own };
  const contracts = situation.contracts.filter(
    (one) => one.appName !== appName || isRunning(one) || (one.standing === 'retired' && one.basis !== 'added'),
  );
  const question = { applicant, situation: { ...situation, contracts }, comparisons };
  return counterpartFindings(meetingsOf(question), question).map(keyOf);
}

function split(findings: Finding[], keys: string[]): [excused: Finding[], others: Finding[]] {
  const wanted = new Set(keys);
  const excused = new Set(wanted.size > 0 ? findings.filter((finding) => wanted.has(keyOf(finding))) : []);
  return [[...excused], findings.filter((finding) => !excused.has(finding))];
}

function listed(findings: Finding[]): Excused[] {
  return [
    ...findings.flatMap(({ code, message, conflict }) => (conflict ? { code, message, ...conflict } : [])),
    ...byCode(findings.filter(({ conflict }) => !conflict)),
  ];
}

function unknowns({ applicant, situation: { wasEverDeployedTo, environment } }: Question): Finding[] {
  const found: [Finding['code'], string | false | undefined][] = [
    ['UNKNOWN_CONTRACTS', whyUnknown(applicant)],
    ['UNKNOWN_ENVIRONMENT', !wasEverDeployedTo && `Nothing was ever deployed in ${environment}.`],
    ['UNKNOWN_APP', !applicant.appHasUploads && `No app named ${applicant.appName} has ever uploaded contracts.`],
  ];
  return found.flatMap(([code, message]) => (message ? { code, message } : []));
}

function whyUnknown({ appName, appVersion, own, appHasUploads, twin }: Applicant): string | undefined {
  const app = `${appName} ${appVersion}`;
  if (twin)
    return `${appName} has never uploaded contracts, but ${twin} has. Letter case counts in the name of an app.`;
  if (!own && appHasUploads)
    return `${app} has no upload, though other versions do, so its contracts are unknown. If it uses no messages, upload an empty list.`;
  const incomplete = own?.find(isIncomplete);
  if (!incomplete) return undefined;
  return `The contracts of ${app} are unknown: the key of ${incomplete.messageType} was not stored, and cannot be read from commit ${incomplete.resolvedCommit}. Upload them again.`;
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
