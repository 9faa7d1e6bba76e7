import fc from 'fast-check';
import { csvOf } from './message-sheets.js';

const text = fc.string({ unit: fc.constantFrom(...'a1=+-@;"\t\r\n '), minLength: 1 });
const rowOf = (reference) => csvOf([{ partnerExternalReference: reference }]).replace(/^.*\n/, '');

test('no cell starts like a formula, also where a spreadsheet ignores the quotes', () => {
  const property = fc.property(text, (reference) => {
    expect(
      rowOf(reference)
        .split(/[,;\t\r\n]/)
        .filter((cell) => /^[\s"]*[=+\-@]/.test(cell)),
    ).toEqual([]);
  });
  fc.assert(property, { seed: 27, numRuns: 500 });
});

test('only apostrophes are added to a text', () => {
  const property = fc.property(text, (reference) => {
    const cell = rowOf(reference).replace(/^,+|,+\n$/g, '');
    const unquoted = cell.startsWith('"') ? cell.slice(1, -1).replaceAll('""', '"') : cell;
    expect(unquoted.replaceAll("'", '')).toBe(reference);
  });
  fc.assert(property, { seed: 27, numRuns: 500 });
});

test.each([
  ['INV-7', 'INV-7'],
  ['a;b', '"a;b"'],
  ['a,=1', '"a,=1"'],
  ['A7;=1+1;', `"A7;'=1+1;"`],
])('%s is written as %s', (reference, cell) => {
  expect(rowOf(reference)).toContain(`,${cell},`);
});
