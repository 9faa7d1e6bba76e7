import { setImmediate as nextTurn } from 'node:timers/promises';
import fc from 'fast-check';
import { SharedRun } from './shared-run.js';

test('a caller never gets a run that began before it came, and runs never overlap', async () => {
  const property = fc.asyncProperty(
    fc.array(fc.constantFrom('same tick', 'microtask', 'turn'), { maxLength: 30, size: 'max' }),
    async (gaps) => {
      let [clock, running] = [0, 0];
      const shared = new SharedRun(async () => {
        const [began, overlapped] = [clock, running++ > 0];
        await nextTurn();
        running--;
        if (began % 3 === 0) throw { began, overlapped };
        return { began, overlapped };
      });
      const results = [];
      for (const gap of gaps) {
        const came = ++clock;
        results.push(
          shared
            .next()
            .catch((failure) => failure)
            .then(({ began, overlapped }) => began >= came && !overlapped),
        );
        if (gap !== 'same tick') await (gap === 'turn' ? nextTurn() : Promise.resolve());
      }
      expect(await Promise.all(results)).not.toContain(false);
    },
  );
  await fc.assert(property, { seed: 7, numRuns: 300 });
});

test('callers that come during a run share the next one', async () => {
  let runs = 0;
  const shared = new SharedRun(async () => ++runs);
  expect(await Promise.all([shared.next(), shared.next(), shared.next()])).toEqual([1, 2, 2]);
});
