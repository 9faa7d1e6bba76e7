import { takeTurn } from './turns.js';

test('callers take turns, however many computations each has, and the event loop goes round after each step', async () => {
  const steps = [];
  const compute = async (caller) => {
    await takeTurn(caller);
    steps.push(caller);
    setImmediate(() => steps.push('.'));
  };
  await Promise.all([...'aaaaab'].map(compute));
  expect(steps.filter((step) => step !== '.').join('')).toBe('aabaaa');
  expect(steps.join('')).not.toMatch(/\w{3}/);
});
