import fc from 'fast-check';
import { parseDescriptor } from './descriptor.js';
import { isWithinTwoEdits } from './near-names.js';

function editsBetween(one, other) {
  if (!one || !other) return one.length + other.length;
  const [rest, otherRest] = [one.slice(1), other.slice(1)];
  if (one[0] === other[0]) return editsBetween(rest, otherRest);
  return 1 + Math.min(editsBetween(rest, other), editsBetween(one, otherRest), editsBetween(rest, otherRest));
}

test('two texts are within two edits exactly when counting the edits says so', () => {
  const text = fc.string({ unit: fc.constantFrom('a', 'b', 'c'), maxLength: 6 });
  const property = fc.property(
    text,
    text,
    (one, other) => isWithinTwoEdits(one, other) === editsBetween(one, other) <= 2,
  );
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test.each([
  [{}, { keyschema: 'k.avdl' }, ['keySchema']],
  [{}, { 'key-schema': 'k.avdl', keySchema: 'k.avdl' }, ['keySchema']],
  [{}, { keyShema: 'k.avdl' }, ['keySchema']],
  [{}, { compatabilityMode: 'FULL' }, ['compatibilityMode']],
  [{ DefiningSystem: 'SHOP' }, {}, ['definingSystem']],
  [{ version: '1', topic: 'a', scope: 'public', $schema: 'a' }, { description: 'First' }, []],
])('a descriptor with %j, and %j in a version, misspells %j', (more, moreInVersion, meant) => {
  const versions = [{ version: '1.0.0', valueSchema: 'v.avdl', ...moreInVersion }];
  const descriptor = parseDescriptor('A.json', Buffer.from(JSON.stringify({ eventName: 'A', versions, ...more })));
  expect(descriptor.misspellings().map((found) => found.meant)).toEqual(meant);
});
