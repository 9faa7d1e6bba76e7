import fc from 'fast-check';
import { entriesIn } from './audit-entries.js';

const entryAt = (second, subject = 'a') => ({
  at: new Date(second * 1000).toISOString(),
  action: 'SUSPENDED',
  subject,
  bpId: 'acme',
});
const logged = (entry) => JSON.stringify({ level: 'info', entry, msg: 'audit' });
const FORMS = [
  (entry) => JSON.stringify(entry),
  (entry) => JSON.stringify(Object.fromEntries(Object.entries(entry).reverse())),
  logged,
  (entry) => `[pod/exchange-1] 2026-01-31T08:00:00Z ${logged(entry)}`,
];
const OTHER_LINES = [
  '',
  'Killed',
  '{"msg":"request","action":"ERASED"}',
  '{"msg":"cut o',
  '{"notice":"No entry matches."}',
];

test('entries come oldest first and once, whatever their order, their repeats and the lines between them', () => {
  const cases = fc.array(fc.string({ unit: 'grapheme' }), { maxLength: 8 }).chain((subjects) => {
    const entries = subjects.map((subject, second) => entryAt(second, subject));
    const lines = [...entries.flatMap((entry) => FORMS.map((form) => form(entry))), ...OTHER_LINES];
    const shuffled = fc.shuffledSubarray(lines, { minLength: lines.length });
    return fc.tuple(fc.constant(entries), shuffled, fc.constantFrom('\n', '\r\n'));
  });
  fc.assert(
    fc.property(
      cases,
      ([entries, lines, ending]) => void expect(entriesIn(lines.join(ending), 'log')).toEqual(entries),
    ),
    { seed: 1, numRuns: 100 },
  );
});

test('an entry that was put back before is not a second one', () => {
  expect(entriesIn([entryAt(1), { ...entryAt(1), restoredBy: 'b' }].map(logged).join('\n'), 'log')).toHaveLength(1);
});

test.each([
  ['is cut off', logged(entryAt(2)).slice(0, -20)],
  ['is wrapped by a log collector', JSON.stringify({ log: logged(entryAt(2)) })],
  ['has no time', logged({ ...entryAt(2), at: undefined })],
  ['is in a page of the API', JSON.stringify({ entries: [entryAt(2)] })],
])('an entry that %s is refused with its line', (_, line) => {
  expect(() => entriesIn(`${logged(entryAt(1))}\n${line}`, 'log')).toThrow('log, line 2 seems to hold an audit entry');
});
