import type { MessageSchema } from '@waypost/registry';
import { blocks, findingsOf } from '../gate/deployment-check.js';
import { traitsOf, type Finding, type Question } from '../gate/finding.js';
import type { ContractWithSchema } from '../gate/interaction.js';
import type { Applicant, Situation } from '../gate/situation.js';

export interface ReadableVersion {
  version: string;
  schema: MessageSchema;
}

/** What the gate would hold against the applicant's `changed` contracts, if they had another version of their type. */
export function refusalsWith(
  { version, schema }: ReadableVersion,
  changed: ContractWithSchema[],
  question: Question,
  rules: { strict: boolean },
): Finding[] {
  const others = question.applicant.own?.filter((one) => !changed.includes(one)) ?? [];
  const updated = changed.map((one) => ({ ...one, messageTypeVersion: version, schema }));
  const applicant = { ...question.applicant, own: [...others, ...updated] };
  return findingsOf({ ...question, applicant }).filter(
    (finding) => blocks(finding, rules) && updated.some((one) => one === finding.source || one === finding.target),
  );
}

/** The next version of each of the apps that have these contracts. Of apps that would be judged alike, one is enough. */
export function successorsOf(deployed: ContractWithSchema[], situation: Situation): Applicant[] {
  const successors = new Map<string, Applicant>();
  for (const appName of new Set(deployed.map((one) => one.appName))) {
    const runs = situation.contracts.filter((one) => one.appName === appName && one.standing === 'deployed');
    const kind = JSON.stringify(runs.map((one) => [one.basis, ...traitsOf({ ...one, appName: '' })]));
    const appVersion = 'after the update';
    const own = deployed.filter((one) => one.appName === appName).map((one) => ({ ...one, appVersion }));
    if (!successors.has(kind)) successors.set(kind, { appName, appVersion, own, appHasUploads: true });
  }
  return [...successors.values()];
}
