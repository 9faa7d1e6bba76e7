import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { Dice, seeds } from '../test/dice.js';
import { readFiles } from '../test/in-memory-files.js';
import { labelledPairs } from '../test/labelled-pairs.js';
import { deserializeSchema, findIncompatibilities, SchemaError, serializeSchema } from './index.js';

const RICH_IDL = `@namespace("a") protocol P {
  import idl "a.avdl"; import schema "b.avsc";
  /** Doc. */ @aliases(["Old"]) record R { decimal(9,2)? d = null; map<array<double>> @order("ignore") m = {"k\\n": [0x1p2, NaN]}; B b; }
  enum E { A, B } = A; fixed F(0x10); error Oops {}
  R get(E e = "A", long n = 1L) throws Oops; void ping() oneway;
}`;
const PIECES = [
  ...'{}[]()<>,;:=?@"`\\./*-09 \r\n\u0000\u001aé😀',
  ...['/*', '//', '\\u', '0x', '1e', 'null', 'union', 'record', 'array<', 'import idl', '"type"', '__proto__'],
];

const pairs = labelledPairs('schema-pairs').slice(0, 100);
const ORIGINALS = {
  'a.avdl': pairs.flatMap(({ readerIdl }) => [readerIdl, RICH_IDL]),
  'a.avsc': pairs.map(({ reader }) => JSON.stringify(reader, null, 1)),
  'a.avpr': pairs.map(({ reader }) =>
    JSON.stringify({ protocol: 'P', types: [reader], messages: { m: { request: [], response: 'int', errors: [] } } }),
  ),
};

function mutate(bytes: Buffer, dice: Dice): Buffer {
  const [start, from] = [dice.below(bytes.length), dice.below(bytes.length)];
  const inserted = dice.pick([
    Buffer.alloc(0),
    Buffer.from(dice.pick(PIECES).repeat(dice.oneIn(20) ? 2000 : 1)),
    Buffer.of(dice.below(256)),
    bytes.subarray(from, from + dice.below(40)),
  ]);
  const removed = dice.pick([0, 0, 1, 1, 2, dice.below(20), dice.below(bytes.length)]);
  return Buffer.concat([bytes.subarray(0, start), inserted, bytes.subarray(start + removed)]);
}

test.each(Object.entries(ORIGINALS))('a mutated %s gives a result or a located error', async (path, originals) => {
  const counts = { results: 0, errors: 0 };
  await fc.assert(
    fc.asyncProperty(seeds, async (seed) => {
      const dice = new Dice(seed);
      let content: Buffer = Buffer.from(dice.pick(originals));
      dice.several(1, 2, () => (content = mutate(content, dice)));
      try {
        const set = await readFiles({ [path]: content, 'b.avsc': '{"type": "fixed", "name": "a.B", "size": 1}' });
        for (const schema of set.namedTypes) findIncompatibilities(deserializeSchema(serializeSchema(schema)), schema);
        counts.results++;
      } catch (error) {
        if (!(error instanceof SchemaError)) throw error;
        expect(error.message).toMatch(new RegExp(`^${path}:[1-9]\\d*:[1-9]\\d*: [^\\r\\n\\0]+$`));
        expect(error.line).toBeLessThanOrEqual(content.toString('latin1').split(/[\r\n]/).length);
        counts.errors++;
      }
    }),
    { seed: 1, numRuns: 2000 },
  );
  expect(counts.results).toBeGreaterThan(50);
  expect(counts.errors).toBeGreaterThan(1000);
});
