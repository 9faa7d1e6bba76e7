import { expect, test } from '@jest/globals';
import avsc, { type Resolver, type Type } from 'avsc';
import fc from 'fast-check';
import { Dice, seeds } from '../../test/dice.js';
import { jsonSchema } from '../../test/in-memory-files.js';
import { randomPair } from '../../test/random-pairs.js';
import { randomValue } from '../../test/random-values.js';
import { findIncompatibilities, serializeSchema } from '../index.js';

function avscType(json: unknown): Type {
  return avsc.Type.forSchema(JSON.parse(JSON.stringify(json)), { wrapUnions: true });
}

/** avsc takes a union's default for its first branch only, and no record as the default of a recursive type. */
function avscParses(pair: object): boolean {
  try {
    Object.values(pair).forEach(avscType);
    return true;
  } catch {
    return false;
  }
}

/**
 * After a union branch fails to resolve, avsc keeps the half-built resolver and takes it for a good one the next time.
 * Making those pairs of records fail again, as they did at first, avoids leaving any pair out of the test.
 */
function avscResolver(reader: Type, writer: Type, failedPairs: string[] = []): Resolver {
  const registry: Record<string, { _read?: unknown }> = {};
  for (const pair of failedPairs) {
    Object.defineProperty(registry, pair, {
      get: () => {
        throw new Error(`avsc cannot resolve ${pair}`);
      },
    });
  }
  const options = { ignoreNamespaces: true, registry };
  const resolver = reader.createResolver(writer, options);
  const halfBuilt = Object.keys(registry).filter((pair) => !registry[pair]?._read);
  return halfBuilt.length === 0 ? resolver : avscResolver(reader, writer, [...failedPairs, ...halfBuilt]);
}

function readWithAvsc(readerJson: unknown, writerJson: unknown, dice: Dice): void {
  const [reader, writer] = [avscType(readerJson), avscType(writerJson)];
  const resolver = avscResolver(reader, writer);
  for (let round = 0; round < 10; round++) {
    const value = reader.fromBuffer(writer.toBuffer(randomValue(writer, dice)), resolver);
    if (!reader.isValid(value)) throw new Error(`avsc read a value that the reader does not allow: ${String(value)}`);
  }
}

test('whenever a pair is called compatible, avsc reads random values of the writer with the reader', async () => {
  const counts = { changedAndCompatible: 0, refusedByBoth: 0 };
  await fc.assert(
    fc.asyncProperty(seeds, async (seed) => {
      const dice = new Dice(seed);
      const pair = randomPair(dice, { namespace: 'ns', isAwkward: dice.oneIn(2) });
      if (!avscParses(pair)) return;
      const [reader, writer] = [await jsonSchema(pair.reader), await jsonSchema(pair.writer)];
      if (findIncompatibilities(reader, writer).length === 0) {
        readWithAvsc(pair.reader, pair.writer, dice);
        if (serializeSchema(reader) !== serializeSchema(writer)) counts.changedAndCompatible++;
      } else {
        try {
          readWithAvsc(pair.reader, pair.writer, dice);
        } catch {
          counts.refusedByBoth++;
        }
      }
    }),
    { seed: 1, numRuns: 1000 },
  );
  // The property would also hold for a check that refuses everything, or for pairs that avsc always reads.
  expect(counts.changedAndCompatible).toBeGreaterThan(200);
  expect(counts.refusedByBoth).toBeGreaterThan(200);
});
