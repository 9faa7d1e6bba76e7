import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { Dice, seeds } from '../../test/dice.js';
import { idlRecord, jsonSchema, repeat } from '../../test/in-memory-files.js';
import { randomPair } from '../../test/random-pairs.js';
import { compareSchemas } from '../index.js';

const having = (field: string, line = 'boolean n;') => idlRecord(`record Line { ${line} } record R { ${field} a; }`);

test.each([
  ['array<Line>', 'boolean n; double price = 0;', 'array<Line>', ['a[]']],
  ['map<Line>', 'boolean n; string? note = null;', 'map<Line>', ['a{}']],
  ['union { null, array<array<Line>> }', 'boolean n; int count = 0;', 'array<array<Line>>', ['a[][]']],
  ['array<double>', 'boolean n;', 'array<int>', ['a[]']],
  ['array<long>', 'boolean n;', 'array<int>', []],
  ['array<float>', 'boolean n;', 'array<union { float }>', []],
  ['array<union { null, Line }>', 'boolean n; double price = 0;', 'array<Line>', []],
  ['Line', 'boolean n; double price = 0;', 'Line', []],
])('a reader of %s, whose Line has "%s", meets the defect with %s at %j', async (read, line, written, locations) => {
  const { incompatibilities, decoderDefects } = compareSchemas(await having(read, line), await having(written));
  expect([incompatibilities, decoderDefects.map(({ location }) => location)]).toEqual([[], locations]);
});

test('no schema meets the defect with itself', async () => {
  const property = fc.asyncProperty(seeds, async (seed) => {
    const { reader } = randomPair(new Dice(seed), { namespace: 'a', isAwkward: true });
    expect(compareSchemas(await jsonSchema(reader), await jsonSchema(reader)).decoderDefects).toEqual([]);
  });
  await fc.assert(property, { seed: 1, numRuns: 50 });
});

test('items are measured through a chain of records that is longer than the stack', async () => {
  const chain = (last: string) =>
    idlRecord(
      `record R { array<N0> a; } ${repeat(15_000, (n) => `record N${n} { N${n + 1} a; }`)} record N15000 { ${last} a; }`,
    );
  const { decoderDefects } = compareSchemas(await chain('double'), await chain('int'));
  expect(decoderDefects).toMatchObject([{ message: expect.stringContaining('at least 8 byte') }]);
});
