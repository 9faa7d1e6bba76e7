import fc from 'fast-check';
import { inexactNumberIn } from './storable-json.js';

test.each(['0', '-0.0', '19.90', '1E2', '0.1', '9007199254740992', '1e21', '0e999', '5e-324'])(
  '%s keeps its value',
  (number) => {
    expect(inexactNumberIn(`{"a":[${number}]}`)).toBeUndefined();
  },
);

test.each(['9007199254740993', '0.10000000000000001', '1e400', '1e-400', '-123456789012345678901'])(
  '%s does not',
  (number) => {
    expect(inexactNumberIn(`{"a\\"\\\\":"1","b":[1,${number}]}`)).toBe(number);
  },
);

test('whatever JavaScript writes as JSON passes, digits in text included', () => {
  const property = fc.property(fc.jsonValue(), fc.string(), (value, text) => {
    expect(inexactNumberIn(JSON.stringify([value, `${text}"99999999999999999999\\`]))).toBeUndefined();
  });
  fc.assert(property, { seed: 8, numRuns: 1000 });
});

test('an integer passes exactly when it would be written back with the same digits', () => {
  const property = fc.property(fc.bigInt({ min: 2n ** 52n, max: 2n ** 56n }), (integer) => {
    expect(inexactNumberIn(`[${integer}]`) === undefined).toBe(JSON.stringify(Number(integer)) === `${integer}`);
  });
  fc.assert(property, { seed: 9, numRuns: 1000 });
});
