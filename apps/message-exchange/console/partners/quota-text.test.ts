import fc from 'fast-check';
import { bytesIn } from './quota-text.js';

test('a size with a unit gives exactly its bytes, in any letter case and spacing', () => {
  const unit = fc.constantFrom(['kB', 1e3], ['mb', 1e6], ['GB', 1e9], ['Tb', 1e12]);
  const property = fc.property(
    fc.nat(99_999),
    unit,
    fc.constantFrom('', ' ', '\u00a0'),
    (hundredths, [name, factor], gap) => {
      expect(bytesIn(` ${(hundredths / 100).toFixed(2)}${gap}${name} `)).toBe(hundredths * (factor / 100));
    },
  );
  fc.assert(property, { seed: 27 });
});

test.each([
  ['', 'not a size'],
  ['-1 MB', 'not a size'],
  ['1e3 MB', 'not a size'],
  ['1 000 MB', 'not a size'],
  ['1,5 GB', 'unclear'],
  ['1.500 MB', 'unclear'],
  ['5 GiB', 'one of the units'],
  ['0.5 bytes', 'not a whole number'],
  ['10000 TB', 'below 9,000 TB'],
])('%j is refused with its cause', (text, cause) => {
  expect(() => bytesIn(text)).toThrow(cause);
});
