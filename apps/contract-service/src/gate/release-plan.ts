import { setImmediate as nextTurn } from 'node:timers/promises';
import { tellSome } from './conflicts.js';
import { checkDeployment, type Rules } from './deployment-check.js';
import { namesOf, type ContractWithSchema } from './interaction.js';
import type { Applicant, Situation } from './situation.js';
import type { NoPlan, Plan, Verdict, Warning } from './verdict.js';

type Step = Applicant<ContractWithSchema>;

/**
 * An order in which each version passes the check, given those before it. Taking any version that passes now never
 * spoils an order: it could only block another by its new contracts, and those two must fit in every order.
 */
export async function planRelease(
  applicants: Step[],
  start: Situation<ContractWithSchema>,
  rules: Rules,
): Promise<Plan | NoPlan> {
  const plan: Plan = { order: [], warnings: [] };
  let [waiting, situation] = [applicants, start];
  while (waiting.length > 0) {
    const judged: { step: Step; verdict: Verdict }[] = [];
    for (const step of waiting) {
      judged.push({ step, verdict: checkDeployment(step, situation, rules) });
      await nextTurn();
    }
    const passing = judged.filter(({ verdict }) => verdict.compatible);
    // A warning may go away once another version is deployed, as when that takes over a topic.
    const next = passing.find(({ verdict }) => verdict.warnings.length === 0) ?? passing[0];
    if (!next)
      return noPlanFor(
        waiting,
        judged.map(({ verdict }) => verdict),
      );
    plan.order.push({ appName: next.step.appName, appVersion: next.step.appVersion });
    plan.warnings = distinct([...plan.warnings, ...next.verdict.warnings]);
    waiting = waiting.filter((step) => step !== next.step);
    situation = afterDeploying(next.step, situation);
  }
  return plan;
}

function afterDeploying({ appName, own }: Step, situation: Situation<ContractWithSchema>): typeof situation {
  const earlier = situation.contracts
    .filter((contract) => contract.appName !== appName || contract.standing !== 'reserved')
    .map((contract) => (contract.appName === appName ? { ...contract, standing: 'retired' as const } : contract));
  const deployed = own?.map((contract) => ({ ...contract, standing: 'deployed' as const, presumed: false })) ?? [];
  const reservations = situation.reservations.filter((reserved) => reserved.appName !== appName);
  return { ...situation, wasEverDeployedTo: true, contracts: [...earlier, ...deployed], reservations };
}

function noPlanFor(waiting: Step[], verdicts: Verdict[]): NoPlan {
  return {
    message: `No order lets these pass: ${namesOf(waiting)}. ${tellSome(verdicts.map(({ message }) => message))}`,
    incompatibilities: verdicts.flatMap(({ incompatibilities }) => incompatibilities),
    warnings: distinct(verdicts.flatMap(({ warnings }) => warnings)),
  };
}

function distinct(warnings: Warning[]): Warning[] {
  return [...new Map(warnings.map((warning) => [warning.message, warning])).values()];
}
