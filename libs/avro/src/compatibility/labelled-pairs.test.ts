import { expect, test } from '@jest/globals';
import { idlRecord, jsonSchema } from '../../test/in-memory-files.js';
import { labelledPairs, type LabelledPair } from '../../test/labelled-pairs.js';
import { findIncompatibilities, type Schema } from '../index.js';

type Read = (pair: LabelledPair, side: 'reader' | 'writer') => Promise<Schema>;
const fromIdl: Read = (pair, side) => idlRecord(pair[`${side}Idl`], 'ProbeEvent');
const fromJson: Read = (pair, side) => jsonSchema(pair[side]);

test.each([
  ['IDL', fromIdl],
  ['JSON', fromJson],
])("600 pairs in %s get Apache Avro's verdicts and types, unless a logical type changes", async (_format, read) => {
  const pairs = labelledPairs('schema-pairs');
  expect(pairs).toHaveLength(600);
  for (const pair of pairs) {
    const found = findIncompatibilities(await read(pair, 'reader'), await read(pair, 'writer'));
    const types = new Set(found.map(({ incompatibilityType }) => incompatibilityType));
    types.delete('LOGICAL_TYPE_MISMATCH');
    expect([pair.id, found.length === 0, types]).toEqual([
      pair.id,
      pair.compatible && !pair.specDisagrees,
      new Set(pair.kinds),
    ]);
  }
});

test.each(labelledPairs('unsafe-corner-cases'))('the corner case $id is refused', async (pair) => {
  expect(findIncompatibilities(await fromIdl(pair, 'reader'), await fromIdl(pair, 'writer'))).not.toEqual([]);
});
