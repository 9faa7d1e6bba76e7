import { jest } from '@jest/globals';
import fc from 'fast-check';
import { MemoryBudget } from './memory-budget.js';

afterEach(() => jest.useRealTimers());

function fill(budget, caller, bytes = 10) {
  const claims = [];
  try {
    for (;;) claims[claims.push(budget.open(caller)) - 1].resize(bytes);
  } catch (refusal) {
    return { claims: claims.slice(0, -1), refusal };
  }
}

test('one caller gets a third, and a newcomer still finds room after five such callers', async () => {
  const budget = new MemoryBudget(3000);
  const { claims, refusal } = fill(budget, 'first');
  expect([claims.length, refusal.code, refusal.headers['retry-after']]).toEqual([100, 'SHARE_EXCEEDED', '1']);
  for (const caller of 'abcd') fill(budget, caller);
  expect(fill(budget, 'newcomer').claims.length).toBeGreaterThan(10);
});

test('a claim that waits gets the memory that is released', async () => {
  const budget = new MemoryBudget(300);
  const { claims } = fill(budget, 'a');
  const waiting = budget.claim('a', 10);
  claims[0].release();
  await waiting;
  expect(budget.used).toBe(100);
});

test('a claim that waits in vain is 503 for a caller that holds nothing, and lets those behind it go on', async () => {
  jest.useFakeTimers();
  const budget = new MemoryBudget(100);
  const tooLarge = budget.claim('a', 101).catch((problem) => problem.code);
  jest.advanceTimersByTime(5000);
  const behind = budget.claim('a', 1);
  jest.advanceTimersByTime(5000);
  await behind;
  expect([await tooLarge, budget.used]).toEqual(['REPLICA_BUSY', 1]);
});

test('in any order of claims, the budget is never overdrawn, and all of it comes back', async () => {
  const step = fc.tuple(fc.constantFrom('a', 'b', 'c'), fc.nat(400), fc.nat(400), fc.nat(5));
  await fc.assert(
    fc.asyncProperty(fc.array(step, { maxLength: 60 }), async (steps) => {
      const budget = new MemoryBudget(1000);
      let peak = 0;
      const run = async ([caller, bytes, later, pauses]) => {
        const claim = await budget.claim(caller, bytes);
        try {
          peak = Math.max(peak, budget.used);
          for (let pause = 0; pause < pauses; pause++) await Promise.resolve();
          claim.resize(later);
          peak = Math.max(peak, budget.used);
        } catch (problem) {
          expect([429, 503]).toContain(problem.status);
        }
        claim.release();
        claim.release();
      };
      await Promise.all(steps.map(run));
      expect([peak <= 1000, budget.used]).toEqual([true, 0]);
    }),
    { seed: 1 },
  );
});
