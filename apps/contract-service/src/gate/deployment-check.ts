import { conflictsIn, pairingsOf, tellConflict, tellSome } from './conflicts.js';
import { interactionOf, isIncomplete, namesOf, type Comparisons, type ContractWithSchema } from './interaction.js';
import { isSameVersion, type Applicant, type Situation } from './situation.js';
import type { Verdict } from './verdict.js';
import { warningsOf } from './warnings.js';

export interface Rules {
  /** Whether a warning makes the answer a no. */
  strict: boolean;
  comparisons: Comparisons;
}

/** Whether a version can be deployed beside what runs in an environment, and what is about to. */
export function checkDeployment(
  applicant: Applicant<ContractWithSchema>,
  situation: Situation<ContractWithSchema>,
  { strict, comparisons }: Rules,
): Verdict {
  const { own = [] } = applicant;
  const deployed = situation.contracts.filter(({ standing, presumed }) => standing === 'deployed' && !presumed);
  const reserved = situation.contracts.filter(({ standing, presumed }) => standing === 'reserved' && !presumed);
  const coming = reserved.filter((one) => ![applicant, ...deployed].some((other) => isSameVersion(one, other)));
  const pairings = pairingsOf(own, [...deployed, ...coming]);
  // Once it runs, the version also reads what it writes itself.
  const ownPairings = pairingsOf(own, own).filter(({ source }) => source.role === 'CONSUMER');
  const incompatibilities = conflictsIn([...pairings, ...ownPairings], comparisons);
  const interactions = [...new Set(pairings.map(({ target }) => target))].map(interactionOf);
  const warnings = warningsOf({ applicant, situation, pairings: [...pairings, ...ownPairings], comparisons });

  const unknown = whyUnknown(applicant);
  const fits = !unknown && incompatibilities.length === 0;
  const isHeldBack = fits && strict && warnings.length > 0;
  const inTheWay = coming.filter((one) => incompatibilities.some(({ target }) => isSameVersion(one, target)));
  const sentences = [
    unknown ?? summaryOf(applicant, situation.environment, interactions.length, fits),
    tellSome(incompatibilities.map(tellConflict)),
    inTheWay.length > 0 && `Reserved, and not yet deployed: ${namesOf(inTheWay)}.`,
    warnings.find(({ code }) => code === 'UNKNOWN_COUNTERPART')?.message,
    isHeldBack && `The check is strict, and has warnings: ${warnings.map(({ code }) => code).join(', ')}.`,
  ];
  const message = sentences.filter(Boolean).join(' ');
  return { compatible: fits && !isHeldBack, message, interactions, incompatibilities, warnings };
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

function summaryOf(
  { appName, appVersion, own }: Applicant,
  place: string,
  counterparts: number,
  fits: boolean,
): string {
  const app = `${appName} ${appVersion}`;
  if (!own) return `${appName} has never uploaded contracts, so there is nothing to compare.`;
  if (own.length === 0) return `${app} has no contracts: its upload is empty.`;
  if (!fits) return `${app} is not compatible with ${place}.`;
  return counterparts === 0
    ? `${app} has no counterparts in ${place}.`
    : `${app} is compatible with its counterparts in ${place}.`;
}
