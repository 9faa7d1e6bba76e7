import fc from 'fast-check';
import { cursor, cursorOf, LONGEST_CURSOR } from './cursor.js';

const [EARLIEST, LATEST] = [Date.parse('1000-01-01'), Date.parse('9999-12-31')];

test('a cursor gives back the place that it was made from', () => {
  const place = fc.tuple(fc.integer({ min: EARLIEST, max: LATEST }), fc.string({ unit: 'binary', minLength: 1 }));
  fc.assert(
    fc.property(place, (given) => expect(cursor.parse(cursorOf(given))).toEqual(given)),
    { seed: 26 },
  );
});

test('the cursor of the longest id is within the limit', () => {
  expect(cursorOf([EARLIEST, 'x'.repeat(1024)]).length).toBeLessThanOrEqual(LONGEST_CURSOR);
});

test.each(['1', 'MSA', 'MSBh!', btoa('1e3 a'), 'MSD_'])('%j is no cursor', (text) => {
  expect(cursor.safeParse(text).success).toBe(false);
});
