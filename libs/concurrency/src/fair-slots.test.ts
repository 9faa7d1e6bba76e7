import { setImmediate as nextRound } from 'node:timers/promises';
import fc from 'fast-check';
import { FairSlots } from './fair-slots.js';

test('every task runs, and neither all callers nor one hold more than their limit', async () => {
  const tasks = fc.array(fc.tuple(fc.constantFrom('a', 'b', 'c'), fc.nat(3), fc.boolean()), { maxLength: 30 });
  const property = fc.asyncProperty(tasks, async (given) => {
    const [slots, running] = [new FairSlots(3, { each: 2 }), []];
    const outcomes = given.map(([caller, rounds, fails]) =>
      slots
        .run(caller, async () => {
          running.push(caller);
          const within = running.length <= 3 && running.filter((one) => one === caller).length <= 2;
          for (let round = 0; round < rounds; round++) await nextRound();
          running.splice(running.indexOf(caller), 1);
          return fails ? Promise.reject(within) : within;
        })
        .catch((within) => within),
    );
    expect(await Promise.all(outcomes)).toEqual(given.map(() => true));
  });
  await fc.assert(property, { seed: 15 });
});

test('a task that waits too long is refused, and takes no slot later', async () => {
  const slots = new FairSlots(1, { longestWaitMs: 1 });
  await slots.run('a', () => expect(slots.run('b', nextRound)).rejects.toMatchObject({ code: 'REPLICA_BUSY' }));
  expect(await slots.run('c', async () => slots.waiting())).toBe(0);
});
