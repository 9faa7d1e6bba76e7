import { isWithinTwoEdits } from '@waypost/registry';
import type { Comparisons } from './comparisons.js';
import { tellConflict, type Pairing } from './conflicts.js';
import { areCounterparts, namesOf, type Contract } from './interaction.js';
import type { Notice } from './verdict.js';

/** Whether the other would be a counterpart, if its topic's name did not differ a little. */
export function isOnSimilarTopic({ role, typeKey, topic }: Contract, other: Contract): boolean {
  return (
    other.role !== role && other.typeKey === typeKey && isWithinTwoEdits(topic.toLowerCase(), other.topic.toLowerCase())
  );
}

/** For each contract without a counterpart, those that it would have on a topic of nearly the same name. */
export function similarTopics(own: Contract[], others: Contract[]): Notice[] {
  const alone = own.filter((contract) => !others.some((other) => areCounterparts(contract, other)));
  return alone.flatMap((contract) => {
    const { role, topic, messageType } = contract;
    const verb = role === 'CONSUMER' ? 'writes' : 'reads';
    return others
      .filter((other) => isOnSimilarTopic(contract, other))
      .map((other) => {
        const message = `Nobody ${verb} ${messageType} on ${topic}, but ${namesOf([other])} does on ${other.topic}. Check the topic's name.`;
        return { code: 'SIMILAR_TOPIC', message };
      });
  });
}

export function decoderDefects(pairings: Pairing[], comparisons: Comparisons): Notice[] {
  return pairings.flatMap(({ source, target }) => {
    const found = comparisons.decoderDefects(source, target.schema);
    if (!found[0]) return [];
    const who = tellConflict({ source, target, schemaIncompatibilities: found }, 'may fail to');
    return [who, found[0].message].map((message) => ({ code: 'DECODER_DEFECT', message }));
  });
}
