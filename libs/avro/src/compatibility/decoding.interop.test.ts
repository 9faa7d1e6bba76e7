import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { ApacheAvro } from '../../test/apache-avro.js';
import { Dice } from '../../test/dice.js';
import { jsonSchema } from '../../test/in-memory-files.js';
import { randomPair } from '../../test/random-pairs.js';
import { compareSchemas, DEFECTIVE_AVRO_VERSION, deserializeSchema, serializeSchema } from '../index.js';

/** Of each kind. */
const PAIRS = Number(process.env.AVRO_PAIRS ?? 1000) / 2;
const SEED = Number(process.env.AVRO_SEED ?? 1);
const BATCH = 100;
const TIMEOUT = 120_000 + PAIRS * 400;
/** The other releases read every safe pair generically, and one in this many with generated classes, which are slow. */
const CLASSES_EVERY = 8;
const OTHER_RELEASES = ['1.11.5', DEFECTIVE_AVRO_VERSION] as const;
const DEFECT = /EOFException: (Collection|Map) claims/;

let avro: ApacheAvro;
let others: ApacheAvro[];
beforeAll(async () => {
  [avro, ...others] = await Promise.all([ApacheAvro.start('1.12.1'), ...OTHER_RELEASES.map(ApacheAvro.start)]);
}, 300_000);
afterAll(() => {
  for (const release of [avro, ...others]) release.stop();
});

async function randomTrial(dice: Dice, index: number, isAwkward: boolean) {
  const pair = randomPair(dice, { namespace: `p${index}`, isAwkward });
  const stored = async (json: unknown) => deserializeSchema(serializeSchema(await jsonSchema(json)));
  const { incompatibilities, decoderDefects } = compareSchemas(await stored(pair.reader), await stored(pair.writer));
  return { ...pair, refusal: incompatibilities[0]?.message, isNoticed: decoderDefects.length > 0 };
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
    noticed: 0,
    noticedAndFailing: 0,
  };
  const decodedByOthers = OTHER_RELEASES.map(() => 0);
  const wronglySafe: string[] = [];

  async function judgeAll(trials) {
    // Leaving out the classes of a refused pair saves time, and can only count against us.
    const verdicts = await avro.decode(trials.map((trial) => ({ ...trial, withClasses: !trial.refusal })));
    for (const [index, { refusal, ...pair }] of trials.entries()) {
      const { failure, modes, passesCheck } = verdicts[index]!;
      if (modes === 0) counts.leftOut++;
      else if (refusal && failure) counts.refusedAndFailing++;
      // Java reads a record under another name, which the specification and the other languages do not allow.
      else if (refusal) counts[passesCheck ? 'refusedButDecoding' : 'refusedByCheckOnly']++;
      else if (failure) wronglySafe.push(`1.12.1, ${failure}: ${JSON.stringify(pair)}`);
      else counts.safe++;
      if (!refusal && !failure && modes === 4) counts.safeInAllModes++;
    }
  }

  async function judgeSafe(safe, other: number) {
    const release = OTHER_RELEASES[other];
    const trials = safe.map((trial, index) => ({ ...trial, withClasses: index % CLASSES_EVERY === 0 }));
    for (const [index, { failure, modes }] of (await others[other].decode(trials)).entries()) {
      const isForetold = release === DEFECTIVE_AVRO_VERSION && safe[index].isNoticed && DEFECT.test(failure ?? '');
      if (isForetold) counts.noticedAndFailing++;
      else if (failure) wronglySafe.push(`${release}, ${failure}: ${JSON.stringify(safe[index])}`);
      else if (modes > 0) decodedByOthers[other]++;
    }
  }

  for (let done = 0; done < PAIRS; done += BATCH) {
    const trials = await Promise.all(dice.several(BATCH, BATCH, (index) => randomTrial(dice, index, isAwkward)));
    const safe = trials.filter(({ refusal }) => !refusal);
    counts.noticed += safe.filter(({ isNoticed }) => isNoticed).length;
    await Promise.all([judgeAll(trials), ...others.map((_, other) => judgeSafe(safe, other))]);
  }
  console.info(isAwkward ? 'Awkward' : 'Ordinary', { ...counts, decodedByOthers, wronglySafe: wronglySafe.length });
  expect(wronglySafe.slice(0, 20)).toEqual([]);
  // No pair would be wrongly safe either if all were refused, or if a judge left out every mode.
  expect(Math.min(counts.safeInAllModes, ...decodedByOthers)).toBeGreaterThan(PAIRS / 6);
  expect(counts.refusedAndFailing).toBeGreaterThan(PAIRS / 5);
  return counts;
}

test(
  'after ordinary changes, what is called safe decodes or has a notice, and at most 4% of what decodes is refused',
  async () => {
    const { safe, refusedButDecoding, noticed, noticedAndFailing } = await judge(false);
    expect(refusedButDecoding / (safe + refusedButDecoding)).toBeLessThanOrEqual(0.04);
    expect(noticedAndFailing).toBeGreaterThan(0);
    expect(noticed / safe).toBeLessThanOrEqual(0.1);
  },
  TIMEOUT,
);

test(
  'after awkward changes, what is called safe decodes or has a notice',
  () => judge(true).then(() => undefined),
  TIMEOUT,
);
