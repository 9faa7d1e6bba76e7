import { takeTurn, takeTurnToDiscard } from './turns.js';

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

test("a known caller's refused body does not wait for all those of unknown callers", async () => {
  const steps = [];
  const requests = [{}, {}, {}, {}, { user: { subject: 'a' } }];
  await Promise.all(requests.map((request, at) => takeTurnToDiscard(request).then(() => steps.push(at))));
  expect(steps).toEqual([0, 1, 4, 2, 3]);
});
