import { CallerKey, takeTurn } from '@waypost/concurrency';
import { tellSome } from './conflicts.js';
import { checkDeployment, type Rules } from './deployment-check.js';
import { namesOf, type ContractWithSchema } from './interaction.js';
import type { Applicant, Situation } from './situation.js';
import type { NoPlan, Plan, Verdict, Warning } from './verdict.js';

type Step = Applicant<ContractWithSchema>;

/** How many dead ends a strict search tries before it gives up. */
const MAX_DEAD_ENDS = 100;

/**
 * An order in which each version passes the check, given those before it. Unless the check is strict, taking any version
 * that passes now never spoils an order: it could only block another by its new contracts, which must fit in every order.
 * A warning does depend on who went first, so a strict search goes back and tries the others.
 */
export function planRelease(
  applicants: Step[],
  start: Situation<ContractWithSchema>,
  rules: Rules,
): Promise<Plan | NoPlan> {
  const deadEnds = new Map<string, NoPlan>();

  async function search(waiting: Step[], situation: typeof start): Promise<Plan | NoPlan> {
    if (waiting.length === 0) return { order: [], warnings: [] };
    const known = deadEnds.get(namesOf(waiting));
    if (known) return known;
    const judged: { step: Step; verdict: Verdict }[] = [];
    for (const step of waiting) {
      judged.push({ step, verdict: checkDeployment(step, situation, rules) });
      await takeTurn(CallerKey.task(situation.environment));
    }
    // A warning may go away once another version is deployed, as when that takes over a topic.
    const passing = judged
      .filter(({ verdict }) => verdict.compatible)
      .sort((one, other) => one.verdict.warnings.length - other.verdict.warnings.length);
    let deadEnd: NoPlan | undefined;
    for (const { step, verdict } of passing) {
      const rest = await search(
        waiting.filter((other) => other !== step),
        afterDeploying(step, situation),
      );
      if ('order' in rest) {
        const first = { appName: step.appName, appVersion: step.appVersion };
        return { order: [first, ...rest.order], warnings: distinct([...verdict.warnings, ...rest.warnings]) };
      }
      deadEnd ??= rest;
      if (!rules.strict || deadEnds.size >= MAX_DEAD_ENDS) break;
    }
    deadEnd ??= noPlanFor(
      waiting,
      judged.map(({ verdict }) => verdict),
    );
    deadEnds.set(namesOf(waiting), deadEnd);
    return deadEnd;
  }
  return search(applicants, start);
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
    message: `No order was found that lets these pass: ${namesOf(waiting)}. ${tellSome(verdicts.map(({ message }) => message))}`,
    incompatibilities: verdicts.flatMap(({ incompatibilities }) => incompatibilities),
    warnings: distinct(verdicts.flatMap(({ warnings }) => warnings)),
  };
}

function distinct(warnings: Warning[]): Warning[] {
  return [...new Map(warnings.map((warning) => [warning.message, warning])).values()];
}
