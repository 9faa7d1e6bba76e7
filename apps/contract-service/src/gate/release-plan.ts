import { CallerKey, takeTurn } from '@waypost/concurrency';
import type { AppVersion } from '../names.js';
import { tellSome } from './conflicts.js';
import { checkDeployment, type Rules } from './deployment-check.js';
import { namesOf } from './interaction.js';
import { isSameVersion, type Applicant, type Situation, type StandingContract } from './situation.js';
import type { NoPlan, Plan, Verdict, Warning } from './verdict.js';

/** How many dead ends a strict search tries before it gives up. */
const MAX_DEAD_ENDS = 100;

/**
 * An order in which each version passes the check, given those before it. Unless the check is strict, taking any version
 * that passes now never spoils an order: it could only block another by its new contracts, which must fit in every order.
 * A warning does depend on who went first, so a strict search goes back and tries the others.
 */
export function planRelease(applicants: Applicant[], start: Situation, rules: Rules): Promise<Plan | NoPlan> {
  const deadEnds = new Map<string, NoPlan>();

  async function search(waiting: Applicant[], situation: Situation): Promise<Plan | NoPlan> {
    if (waiting.length === 0) return { order: [], warnings: [] };
    const known = deadEnds.get(namesOf(waiting));
    if (known) return known;
    const judged: { step: Applicant; verdict: Verdict }[] = [];
    for (const step of waiting) {
      judged.push({ step, verdict: checkDeployment(step, situation, rules) });
      await takeTurn(CallerKey.task(situation.environment));
    }
    // A warning may go away once another version is deployed, as when that takes over a topic.
    const passing = judged
      .filter(({ verdict }) => verdict.compatible)
      .sort((one, other) => harmOf(one.verdict) - harmOf(other.verdict));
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

/** Messages that nobody reads are lost, while those that a reader finds later are only late. So that warning counts twice. */
function harmOf({ warnings }: Verdict): number {
  return warnings.length + warnings.filter(({ code }) => code === 'MESSAGES_UNREAD').length;
}

function afterDeploying(step: Applicant, situation: Situation): Situation {
  // If the step is reserved already, the app's other reservations may be later ones, which outlast its deployment.
  const isReserved = situation.reservations.some((reserved) => isSameVersion(reserved, step));
  const ends = (one: AppVersion): boolean => (isReserved ? isSameVersion(one, step) : one.appName === step.appName);
  const earlier = situation.contracts.map((one): StandingContract => {
    const isOver = one.standing === 'reserved' ? ends(one) : one.appName === step.appName;
    return isOver ? { ...one, standing: 'retired' } : one;
  });
  const deployed = step.own?.map((one): StandingContract => ({ ...one, standing: 'deployed', basis: 'uploaded' }));
  const reservations = situation.reservations.filter((reserved) => !ends(reserved));
  return { ...situation, wasEverDeployedTo: true, contracts: [...earlier, ...(deployed ?? [])], reservations };
}

function noPlanFor(waiting: Applicant[], verdicts: Verdict[]): NoPlan {
  return {
    message: `No order was found that lets these pass: ${namesOf(waiting)}. ${tellSome(verdicts.map(({ message }) => message))}`,
    incompatibilities: verdicts.flatMap(({ incompatibilities }) => incompatibilities),
    warnings: distinct(verdicts.flatMap(({ warnings }) => warnings)),
  };
}

function distinct(warnings: Warning[]): Warning[] {
  return [...new Map(warnings.map((warning) => [warning.message, warning])).values()];
}
