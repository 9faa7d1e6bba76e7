import { isEncodedAlike } from '@waypost/avro';
import { pairingsOf } from './conflicts.js';
import type { Finding, Question } from './finding.js';
import { isCommand, isSameUse, namesOf, type ContractWithSchema } from './interaction.js';
import { isRunning, isSameVersion, type StandingContract } from './situation.js';

/** A version that takes the place of its app's deployed one. */
interface Change {
  name: string;
  /** The contracts that the app runs with now. */
  before: ContractWithSchema[];
  after: ContractWithSchema[];
  /** Those of the other apps that are deployed or reserved. */
  others: StandingContract[];
  /** Whether the app, or another that is not about to stop, uses the type on the topic in that role afterwards. */
  goesOn: (use: ContractWithSchema) => boolean;
}

/** What follows from the differences between the applicant and the version that it replaces. */
export function changeFindings({ applicant, situation: { contracts, reservations } }: Question): Finding[] {
  const { appName, own: after } = applicant;
  if (!after) return [];
  const others = contracts.filter((one) => one.appName !== appName && one.standing !== 'retired');
  const stays = (use: StandingContract): boolean =>
    reservations
      .filter((next) => next.appName === use.appName)
      .every((next) => {
        const reserved = others.filter((one) => one.standing === 'reserved' && isSameVersion(one, next));
        return reserved.some((one) => isSameUse(one, use));
      });
  const change: Change = {
    name: namesOf([applicant]),
    before: contracts.filter((one) => one.appName === appName && isRunning(one)),
    after,
    others,
    goesOn: (use) =>
      after.some((one) => isSameUse(one, use)) ||
      others.some((one) => isSameUse(one, use) && isRunning(one) && stays(one)),
  };
  return [...abandonedConsumers(change), ...unreadMessages(change), ...changedKeys(change)];
}

function abandonedConsumers({ name, before, after, others, goesOn }: Change): Finding[] {
  const given = before.filter((one) => one.role === 'PRODUCER' && !goesOn(one));
  // A reader that already listens where the messages go from now on is not left alone.
  const follows = (reader: ContractWithSchema, uses: ContractWithSchema[]): boolean => {
    const reads = uses.filter((one) => one.role === 'CONSUMER' && one.typeKey === reader.typeKey);
    return pairingsOf(reads, after).length > 0;
  };
  const besides = (reader: StandingContract): StandingContract[] =>
    others.filter((one) => isSameVersion(one, reader) && one.standing === reader.standing && one.basis !== 'added');
  return [
    ...pairingsOf(given, after).filter(({ target }) => !follows(target, after)),
    ...pairingsOf(given, others).filter(({ target }) => !follows(target, besides(target))),
  ].map(({ source, target }) => {
    const message = `${name} no longer writes ${target.messageType} to ${target.topic}, which ${namesOf([target])} reads and nobody else writes.`;
    return { code: 'LAST_PRODUCER_REMOVED', source, target, message };
  });
}

function unreadMessages({ name, before, after, others, goesOn }: Change): Finding[] {
  const given = before.filter((one) => one.role === 'CONSUMER' && !after.some((next) => isSameUse(next, one)));
  return pairingsOf(given, [...after, ...others]).flatMap(({ source, target }) => {
    const reads = after.filter(({ role, typeKey }) => role === 'CONSUMER' && typeKey === source.typeKey);
    const isOrphaned = isCommand(source, target) && !goesOn(source);
    const isEarly = reads.length > 0 && !reads.some((read) => goesOn({ ...read, role: 'PRODUCER' }));
    if (!isOrphaned && !isEarly) return [];
    const why = isEarly
      ? `Nobody writes it to ${[...new Set(reads.map(({ topic }) => topic))].join(' or ')} yet, so read both until the writer has moved.`
      : 'It is a command, and nobody else reads it there.';
    const message = `${name} no longer reads the ${source.messageType} that ${namesOf([target])} writes to ${source.topic}. ${why}`;
    return { code: 'MESSAGES_UNREAD', source, target, message };
  });
}

function changedKeys({ name, before, after }: Change): Finding[] {
  return after.flatMap((source) => {
    const earlier = source.role === 'PRODUCER' ? before.filter((one) => isSameUse(one, source)) : [];
    const { key } = source.schema;
    const isKept = earlier.some(({ schema }) =>
      key && schema.key ? isEncodedAlike(key, schema.key) : key === schema.key,
    );
    const target = earlier.find(({ schema }) => schema.key);
    if (isKept || !target) return [];
    const what = key ? 'with other fields in its key than' : 'without the key that';
    const message = `${name} writes ${source.messageType} ${source.messageTypeVersion} to ${source.topic} ${what} ${target.messageTypeVersion} has, so messages with equal keys may land on another partition, and be read out of order.`;
    return { code: 'KEY_CHANGED', source, target, message };
  });
}
