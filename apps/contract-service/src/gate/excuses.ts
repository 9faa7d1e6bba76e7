import { counterpartFindings, meetingsOf } from './counterpart-findings.js';
import { keyOf, type Finding, type Question } from './finding.js';
import { isRunning } from './situation.js';

/** Tells apart the findings that the baseline excuses, those that a waiver does, and the rest. */
export function excuse(
  findings: Finding[],
  question: Question,
  { baseline }: { baseline: boolean },
): Record<'existing' | 'waived' | 'open', Finding[]> {
  const [existing, fresh] = split(findings, baseline ? baselineOf(question) : []);
  const [waived, open] = split(fresh, question.applicant.waiver?.findings ?? []);
  return { existing, waived, open };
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
