import { PARTS } from '@waypost/registry';
import { conflictsIn, pairingsOf, tellConflict, tellSome, type Pairing } from './conflicts.js';
import {
  areCounterparts,
  isIncomplete,
  namesOf,
  type Comparisons,
  type Contract,
  type ContractWithSchema,
} from './interaction.js';
import { isSameVersion, type Applicant, type Situation } from './situation.js';
import type { Warning } from './verdict.js';

interface Question {
  applicant: Applicant<ContractWithSchema>;
  situation: Situation<ContractWithSchema>;
  /** With the deployed and the reserved counterparts. */
  pairings: Pairing[];
  comparisons: Comparisons;
}

/** Each gives a sentence for every case that it finds. */
const FINDERS: [Warning['code'], (question: Question) => string[]][] = [
  ['UNKNOWN_ENVIRONMENT', unknownEnvironment],
  ['UNKNOWN_APP', unknownApp],
  ['UNKNOWN_COUNTERPART', unknownCounterparts],
  ['BACKLOG_UNREADABLE', unreadableBacklog],
  ['LAST_PRODUCER_REMOVED', abandonedConsumers],
  ['TYPE_MOVED', movedTypes],
];

/** At most one of each code. */
export function warningsOf(question: Question): Warning[] {
  return FINDERS.map(([code, find]) => ({ code, message: tellSome(find(question)) })).filter(({ message }) => message);
}

function unknownEnvironment({ situation: { wasEverDeployedTo, environment } }: Question): string[] {
  return wasEverDeployedTo ? [] : [`Nothing was ever deployed in ${environment}.`];
}

function unknownApp({ applicant: { appHasUploads, appName } }: Question): string[] {
  return appHasUploads ? [] : [`No app named ${appName} has ever uploaded contracts.`];
}

function unknownCounterparts({ applicant: { own = [] }, situation }: Question): string[] {
  const unknown = situation.contracts
    .filter((other) => other.presumed || isIncomplete(other))
    .filter(({ standing, role }) => standing !== 'retired' || role === 'PRODUCER')
    .filter((other) => own.some((contract) => areCounterparts(contract, other)));
  return unknown.length > 0 ? [`Not compared, because their contracts are unknown: ${namesOf(unknown)}.`] : [];
}

function unreadableBacklog({ applicant, situation, pairings, comparisons }: Question): string[] {
  const running = [applicant, ...pairings.map(({ target }) => target)];
  const retired = situation.contracts
    .filter(({ standing, presumed, role }) => standing === 'retired' && !presumed && role === 'PRODUCER')
    .filter((producer) => !running.some((app) => isSameVersion(app, producer)));
  return conflictsIn(pairingsOf(applicant.own ?? [], retired), comparisons).map(
    (conflict) => `${tellConflict(conflict)} That version no longer runs, but its messages may still be on the topic.`,
  );
}

function abandonedConsumers({ applicant, situation: { contracts, reservations } }: Question): string[] {
  const { appName, appVersion, own } = applicant;
  if (!own) return [];
  const feeds = (producers: Contract[], consumer: Contract): boolean =>
    producers.some((producer) => areCounterparts(producer, consumer));
  const deployed = contracts.filter(({ standing, presumed }) => standing === 'deployed' && !presumed);
  const reserved = contracts.filter(({ standing }) => standing === 'reserved');
  // Another producer does not count if it is about to stop as well.
  const keepsFeeding = (producer: Contract, consumer: Contract): boolean =>
    reservations
      .filter((next) => next.appName === producer.appName)
      .every((next) =>
        feeds(
          reserved.filter((contract) => isSameVersion(contract, next)),
          consumer,
        ),
      );
  const isOther = (contract: Contract): boolean => contract.appName !== appName;
  const replaced = deployed.filter((contract) => !isOther(contract));
  const others = contracts.filter((contract) => isOther(contract) && contract.standing !== 'retired');
  return [...own, ...others]
    .filter((consumer) => consumer.role === 'CONSUMER' && feeds(replaced, consumer) && !feeds(own, consumer))
    .filter(
      (consumer) => !deployed.some((one) => isOther(one) && feeds([one], consumer) && keepsFeeding(one, consumer)),
    )
    .map(
      (consumer) =>
        `${appName} ${appVersion} no longer writes ${consumer.messageType} to ${consumer.topic}, which ${namesOf([consumer])} reads and nobody else writes.`,
    );
}

function movedTypes({ pairings }: Question): string[] {
  return pairings.flatMap(({ source, target }) =>
    PARTS.flatMap((part) => {
      const [own, other] = [source, target].map(
        ({ schema: { [part]: root } }) => root && 'fullName' in root && root.fullName,
      );
      if (!own || !other || own === other) return [];
      return `${namesOf([source])} has ${own} where ${namesOf([target])} has ${other}, so a consumer that finds its class by the writer's name fails.`;
    }),
  );
}
