import { setImmediate as nextTurn } from 'node:timers/promises';
import { commonProblem } from '@waypost/problems';
import fc from 'fast-check';
import { Batcher } from './batcher.js';

test('a lone item starts at once, and those that come meanwhile form the next batch', async () => {
  const runs = [];
  const batcher = new Batcher((items) => new Promise((resolve) => runs.push({ items, end: () => resolve(items) })), {
    maxItems: 9,
    concurrency: 1,
  });
  const first = batcher.submit('a');
  await nextTurn();
  const others = ['b', 'c'].map((item) => batcher.submit(item));
  await nextTurn();
  expect(runs.map(({ items }) => items)).toEqual([['a']]);
  runs[0].end();
  await first;
  while (runs.length < 2) await nextTurn();
  runs[1].end();
  expect([runs[1].items, await Promise.all(others)]).toEqual([
    ['b', 'c'],
    ['b', 'c'],
  ]);
});

test.each([
  [0, 1, Array(5).fill('DATABASE_UNAVAILABLE')],
  [60_000, 3, ['DATABASE_UNAVAILABLE', 'DATABASE_UNAVAILABLE', 3, 4, 5]],
])('after an outage, a queue that may wait %i ms takes %i statements', async (maxWaitMs, statements, outcomes) => {
  let attempts = 0;
  const run = async (items) => (++attempts === 1 ? Promise.reject(commonProblem('DATABASE_UNAVAILABLE')) : items);
  const batcher = new Batcher(run, { maxItems: 2, concurrency: 1, maxWaitMs, isFaultOfItem: () => false });
  const results = await Promise.all([1, 2, 3, 4, 5].map((item) => batcher.submit(item).catch(({ code }) => code)));
  expect([attempts, results]).toEqual([statements, outcomes]);
});

test('whatever the timing, each item gets its own result, only bad ones fail, and the limits hold', async () => {
  const steps = fc.array(fc.record({ value: fc.integer({ min: -2, max: 20 }), pause: fc.boolean() }), {
    maxLength: 40,
    size: 'max',
  });
  const limits = fc.record({ maxItems: fc.integer({ min: 1, max: 6 }), concurrency: fc.integer({ min: 1, max: 3 }) });
  const property = fc.asyncProperty(steps, limits, async (items, limit) => {
    let [running, exceeded] = [0, false];
    const batcher = new Batcher(
      async (values) => {
        exceeded ||= ++running > 2 * limit.concurrency || values.length > limit.maxItems;
        for (let turn = 0; turn < values[0].value % 4; turn++) await nextTurn();
        running--;
        if (values.some(({ value }) => value < 0)) throw new Error('refused');
        return values.map(({ value }) => value * 2);
      },
      { ...limit, isFaultOfItem: () => true },
    );
    const results = [];
    for (const { value, pause } of items) {
      results.push(batcher.submit({ value }).catch(({ message }) => message));
      if (pause) await nextTurn();
    }
    expect([await Promise.all(results), exceeded]).toEqual([
      items.map(({ value }) => (value < 0 ? 'refused' : value * 2)),
      false,
    ]);
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
});
