import { describe, expect, test } from '@jest/globals';
import { idlRecord, jsonSchema } from '../../test/in-memory-files.js';
import { labelledPairs, type LabelledPair } from '../../test/labelled-pairs.js';
import { findIncompatibilities, type Schema } from '../index.js';

type Read = (pair: LabelledPair, side: 'reader' | 'writer') => Promise<Schema>;
const fromIdl: Read = (pair, side) => idlRecord(pair[`${side}Idl`], 'ProbeEvent');
const fromJson: Read = (pair, side) => jsonSchema(pair[side]);

const isSafe = (pair: LabelledPair): boolean => pair.compatible && !pair.specDisagrees && pair.decodes !== false;

describe.each([
  ['IDL', fromIdl],
  ['JSON', fromJson],
])('in %s', (_format, read) => {
  const judged = (file: 'schema-pairs' | 'decoded-pairs') =>
    Promise.all(
      labelledPairs(file).map(async (pair) => ({
        ...pair,
        found: findIncompatibilities(await read(pair, 'reader'), await read(pair, 'writer')),
      })),
    );

  test.each(['schema-pairs', 'decoded-pairs'] as const)(
    'no unsafe pair of %s passes, and at most 3%% of the safe ones are refused',
    async (file) => {
      const pairs = await judged(file);
      expect(pairs.filter((pair) => !isSafe(pair) && pair.found.length === 0).map(({ id }) => id)).toEqual([]);
      const refused = pairs.filter((pair) => isSafe(pair) && pair.found.length > 0);
      expect(refused.length).toBeLessThanOrEqual(0.03 * pairs.filter(isSafe).length);
    },
  );

  test("what Apache Avro's check finds is reported under its names", async () => {
    for (const { id, kinds = [], found } of await judged('schema-pairs')) {
      const types = found.map(({ incompatibilityType }) => incompatibilityType);
      expect([id, types]).toEqual([id, expect.arrayContaining(kinds)]);
    }
  });
});

test.each(labelledPairs('unsafe-corner-cases'))('the corner case $id is refused', async (pair) => {
  expect(findIncompatibilities(await fromIdl(pair, 'reader'), await fromIdl(pair, 'writer'))).not.toEqual([]);
});
