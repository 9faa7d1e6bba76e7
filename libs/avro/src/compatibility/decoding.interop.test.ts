import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { ApacheAvro } from '../../test/apache-avro.js';
import { Dice } from '../../test/dice.js';
import { jsonSchema } from '../../test/in-memory-files.js';
import { randomPair } from '../../test/random-pairs.js';
import { deserializeSchema, findIncompatibilities, serializeSchema } from '../index.js';

/** Of each kind. */
const PAIRS = Number(process.env.AVRO_PAIRS ?? 1000) / 2;
const SEED = Number(process.env.AVRO_SEED ?? 1);
const BATCH = 100;
const TIMEOUT = 120_000 + PAIRS * 400;

let avro: ApacheAvro;
beforeAll(async () => {
  avro = await ApacheAvro.start();
}, 300_000);
afterAll(() => {
  avro.stop();
});

async function randomTrial(dice: Dice, index: number, isAwkward: boolean) {
  const pair = randomPair(dice, { namespace: `p${index}`, isAwkward });
  const stored = async (json: unknown) => deserializeSchema(serializeSchema(await jsonSchema(json)));
  const [refusal] = findIncompatibilities(await stored(pair.reader), await stored(pair.writer));
  return { ...pair, refusal: refusal?.message };
}

async function judge(isAwkward: boolean) {
  const dice = new Dice(SEED * 2 + Number(isAwkward));
  const counts = {
    safe: 0,
    safeInAllModes: 0,
    refusedAndFailing: 0,
    refusedButDecoding: 0,
    refusedByCheckOnly: 0,
    leftOut: 0,
  };
  const wronglySafe: string[] = [];
  for (let done = 0; done < PAIRS; done += BATCH) {
    const trials = await Promise.all(dice.several(BATCH, BATCH, (index) => randomTrial(dice, index, isAwkward)));
    // Leaving out the classes of a refused pair saves time, and can only count against us.
    const verdicts = await avro.decode(trials.map((trial) => ({ ...trial, withClasses: !trial.refusal })));
    for (const [index, { refusal, ...pair }] of trials.entries()) {
      const { failure, modes, passesCheck } = verdicts[index]!;
      if (modes === 0) counts.leftOut++;
      else if (refusal && failure) counts.refusedAndFailing++;
      // Java reads a record under another name, which the specification and the other languages do not allow.
      else if (refusal) counts[passesCheck ? 'refusedButDecoding' : 'refusedByCheckOnly']++;
      else if (failure) wronglySafe.push(`${failure}: ${JSON.stringify(pair)}`);
      else counts.safe++;
      if (!refusal && !failure && modes === 4) counts.safeInAllModes++;
    }
  }
  console.info(isAwkward ? 'Awkward' : 'Ordinary', { ...counts, wronglySafe: wronglySafe.length });
  expect(wronglySafe.slice(0, 20)).toEqual([]);
  // No pair would be wrongly safe either if all were refused, or if the judge left out every mode.
  expect(counts.safeInAllModes).toBeGreaterThan(PAIRS / 6);
  expect(counts.refusedAndFailing).toBeGreaterThan(PAIRS / 5);
  return counts;
}

test(
  'after ordinary changes, what is called safe decodes, and at most 4% of what decodes is refused',
  async () => {
    const { safe, refusedButDecoding } = await judge(false);
    expect(refusedButDecoding / (safe + refusedButDecoding)).toBeLessThanOrEqual(0.04);
  },
  TIMEOUT,
);

test('after awkward changes, what is called safe decodes', () => judge(true).then(() => undefined), TIMEOUT);
