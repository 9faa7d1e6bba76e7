import type { FaultReason } from '@waypost/registry';
import { areCounterparts, isIncomplete, namesOf, type Contract } from '../gate/interaction.js';
import type { Landscape } from '../gate/landscape.repository.js';

export type Reason =
  | FaultReason
  | 'NO_DEPLOYED_CONTRACTS'
  | 'APP_NOT_DEPLOYED'
  | 'NO_COUNTERPART'
  | 'UNKNOWN_CONTRACTS'
  | 'AMBIGUOUS_SOURCE';

/** Why nothing can be proved. */
export interface FailClosed {
  reason: Reason;
  detail: string;
}

/** The deployed contracts that a candidate has to fit: all of them, or with `appName` only that app's counterparts. */
export function counterpartsIn<Known extends Contract>(
  { contracts, presumed }: Landscape<Known>,
  appName?: string,
): Known[] | FailClosed {
  const own = contracts.filter((contract) => contract.appName === appName);
  const compared = (other: Contract): boolean =>
    appName === undefined || own.some((contract) => areCounterparts(contract, other));

  const unknown = presumed.filter((contract) => compared(contract) || contract.appName === appName);
  if (unknown.length > 0) {
    return { reason: 'UNKNOWN_CONTRACTS', detail: `Deployed without an upload of contracts: ${namesOf(unknown)}.` };
  }
  const incomplete = contracts.filter((contract) => isIncomplete(contract) && compared(contract));
  if (incomplete.length > 0) {
    const detail = `Stored without their key, which cannot be read from their commit: ${namesOf(incomplete)}.`;
    return { reason: 'UNKNOWN_CONTRACTS', detail };
  }
  if (contracts.length === 0) {
    return {
      reason: 'NO_DEPLOYED_CONTRACTS',
      detail: 'Nothing that is deployed in this environment uses the message type.',
    };
  }
  if (appName !== undefined && own.length === 0) {
    return {
      reason: 'APP_NOT_DEPLOYED',
      detail: `No version of ${appName} that uses the message type is deployed in this environment.`,
    };
  }
  const alone = own.find((contract) => !contracts.some((other) => areCounterparts(contract, other)));
  if (alone) {
    const missing = alone.role === 'CONSUMER' ? 'producer' : 'consumer';
    return {
      reason: 'NO_COUNTERPART',
      detail: `No ${missing} of the message type is deployed on the topic ${alone.topic}.`,
    };
  }
  return contracts.filter(compared);
}

export function ambiguousSource(contracts: Contract[]): FailClosed {
  const sourceOf = ({ registryUrl, branch }: Contract): string => `${registryUrl} at ${branch ?? 'its default branch'}`;
  const users = (source: string): string =>
    namesOf(contracts.filter((contract) => sourceOf(contract) === source).slice(0, 5));
  const sources = [...new Set(contracts.map(sourceOf))].map((source) => `${source} (${users(source)})`);
  return {
    reason: 'AMBIGUOUS_SOURCE',
    detail: `The deployed contracts name more than one source: ${sources.join('; ')}.`,
  };
}
