import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { scratchFolder, TestRegistry, writeFiles } from '@waypost/testing';
import { waypost } from './waypost.js';

const FOLDER = 'descriptor/shop/event/order';
const DESCRIPTOR = `${FOLDER}/Order.json`;
const COMMON = 'descriptor/shop/_common/Parts.avdl';
const record = (fields) => `protocol P {\n  import idl "Parts.avdl";\n  record Order { Part part; ${fields} }\n}`;
const parts = (fields, more = '') => `protocol Parts {\n  record Part { ${fields} }\n${more}}`;
const FIRST = { version: '1.0.0', valueSchema: 'int.avdl', keySchema: 'key.avdl' };
/** The first version is on line 2, the next on line 3. */
const listing = (...versions) => ({
  [DESCRIPTOR]: `{"eventName": "Order", "definingSystem": "SHOP", "versions": [\n${versions.map((one) => JSON.stringify(one)).join(',\n')}\n]}`,
});
const PUBLISHED = {
  ...listing(FIRST),
  ...Object.fromEntries(['int', 'long', 'string'].map((type) => [`${FOLDER}/${type}.avdl`, record(`${type} id;`)])),
  [`${FOLDER}/key.avdl`]: 'protocol K { record Key { string id; } }',
  [`${FOLDER}/int-key.avdl`]: 'protocol K { record Key { int id; } }',
  [COMMON]: parts('int size = 1;'),
};
const second = (type, compatibilityMode, more = {}) => ({
  version: '2.0.0',
  valueSchema: `${type}.avdl`,
  compatibilityMode,
  ...more,
});

/** Changes the working tree, where null removes a file. */
async function check(change, flags = [], published = PUBLISHED) {
  const { folder } = new TestRegistry(scratchFolder(), published);
  writeFiles(folder, Object.fromEntries(Object.entries(change).filter(([, content]) => content !== null)));
  for (const path of Object.keys(change)) if (change[path] === null) rmSync(join(folder, path));
  return waypost(['registry', 'check', folder, '--base', 'main', ...flags]);
}

test.each([
  ['no change', {}],
  ['a backward change that is marked so', listing(FIRST, second('long', 'BACKWARD'))],
  ['a break that is marked so', listing(FIRST, second('string', 'NONE'))],
  ['a new lowest version without a mode', listing({ version: '0.9.0', valueSchema: 'string.avdl' }, FIRST)],
  [
    'a version that fits its compatibleVersion',
    listing(FIRST, second('string', 'NONE'), second('int', 'FULL', { version: '3.0.0', compatibleVersion: '1.0.0' })),
  ],
  ['a comment and an unused type in an import', { [COMMON]: parts('/** New. */ int size = 1;', 'record Other {}') }],
  ['a sample beside a descriptor', { [`${FOLDER}/sample.json`]: '{"id": 1}' }],
])('%s passes', async (_what, change) => {
  expect(await check(change)).toMatchObject({ code: 0, stdout: expect.stringContaining('No problems') });
});

test.each([
  [
    'a broken mode',
    listing(FIRST, second('long', 'FULL')),
    `${DESCRIPTOR}:3`,
    'cannot be read with that of 1.0.0. At id',
  ],
  ['a forward mode', listing(FIRST, second('long', 'FORWARD')), `${DESCRIPTOR}:3`, 'is marked FORWARD'],
  [
    'a changed key',
    listing(FIRST, second('int', 'BACKWARD', { keySchema: 'int-key.avdl' })),
    `${DESCRIPTOR}:3`,
    'its key cannot read',
  ],
  [
    'a misspelt name',
    listing(FIRST, second('int', 'FULL', { keyschema: 'int-key.avdl' })),
    `${DESCRIPTOR}:3`,
    'Write keySchema',
  ],
  ['a missing mode', listing(FIRST, second('int')), `${DESCRIPTOR}:3`, 'needs a compatibilityMode'],
  [
    'an unknown compatibleVersion',
    listing(FIRST, second('int', 'FULL', { compatibleVersion: '1.0' })),
    `${DESCRIPTOR}:3`,
    'no other version',
  ],
  ['a version that is listed twice', listing(FIRST, FIRST), `${DESCRIPTOR}:3`, 'twice'],
  ['a missing file', listing(FIRST, second('none', 'NONE')), `${DESCRIPTOR}:3`, 'none.avdl is not in'],
  ['a trailing comma', { [DESCRIPTOR]: '{\n"versions": [],\n}' }, `${DESCRIPTOR}:3`, 'not valid JSON'],
  ['a syntax error', { [`${FOLDER}/int.avdl`]: record('int') }, `${FOLDER}/int.avdl:3`, 'cannot be read'],
  ['a missing record', { [`${FOLDER}/int.avdl`]: 'protocol P {}' }, `${FOLDER}/int.avdl:1`, 'no record named Order'],
  [
    'an edited schema',
    { [`${FOLDER}/int.avdl`]: record('long id;') },
    `${FOLDER}/int.avdl:3`,
    'its schema has changed',
  ],
  ['another default in an import', { [COMMON]: parts('int size = 2;') }, `${COMMON}:2`, 'its schema has changed'],
  ['a dropped key', listing({ ...FIRST, keySchema: undefined }), `${DESCRIPTOR}:2`, 'its schema has changed'],
  ['a removed version', listing(second('int', 'NONE')), `${DESCRIPTOR}:1`, '1.0.0 is published, and has been removed'],
  [
    'a second descriptor that does not parse',
    { [`${FOLDER}/Other.json`]: '{"eventName": "Other",}' },
    `${FOLDER}/Other.json:1`,
    'not valid JSON',
  ],
  [
    'a descriptor that the service would not find',
    { [DESCRIPTOR]: null, [`${FOLDER}/type.json`]: PUBLISHED[DESCRIPTOR] },
    `${FOLDER}/type.json:1`,
    'must be named Order.json',
  ],
  [
    'another system',
    { [DESCRIPTOR]: PUBLISHED[DESCRIPTOR].replace('SHOP', 'CRM') },
    `${DESCRIPTOR}:1`,
    'under the system SHOP',
  ],
  ['a removed type', { [DESCRIPTOR]: null }, `${DESCRIPTOR}:1`, 'has been removed'],
])('%s fails, with its file and line', async (_what, change, place, reason) => {
  const { code, stdout } = await check(change, ['--json']);
  const findings = JSON.parse(stdout).findings.map(({ file, line, message }) => [`${file}:${line}`, message]);
  expect([code, findings]).toEqual([1, [[place, expect.stringContaining(reason)]]]);
});

test('a published schema that could not be read may be mended', async () => {
  const path = `${FOLDER}/int.avdl`;
  expect((await check({ [path]: PUBLISHED[path] }, [], { ...PUBLISHED, [path]: record('int') })).code).toBe(0);
});

test('a published name that is misspelt may be corrected', async () => {
  const misspelt = listing({ ...FIRST, keySchema: undefined, keyschema: 'key.avdl' });
  expect((await check(listing(FIRST), [], { ...PUBLISHED, ...misspelt })).code).toBe(0);
});

test('the report counts what it compared, and notices the schema files that nothing names or imports', async () => {
  const { passed, comparedVersions, notices } = JSON.parse((await check({}, ['--json'])).stdout);
  expect([passed, comparedVersions]).toEqual([true, 1]);
  expect(notices.map(({ message }) => /[\w-]+(?=\.avdl)/.exec(message)[0])).toEqual(['int-key', 'long', 'string']);
});

test.each([
  ['Order', { [DESCRIPTOR]: null }, 0],
  ['Order@1.0.0', listing(second('int', 'NONE')), 0],
  ['Order@1.0.0', { [DESCRIPTOR]: null }, 1],
  ['Other', listing(second('int', 'NONE')), 1],
  ['Order@', {}, 2],
])('--retire %s, in case %#, exits with the code for what it allows', async (retired, change, code) => {
  const published = { ...PUBLISHED, ...listing(FIRST, second('int', 'NONE')) };
  expect((await check(change, ['--retire', retired], published)).code).toBe(code);
});

test("in Markdown, a pull request's text stays text", async () => {
  const { stdout } = await check(listing(FIRST, second('int', '<b>|@all\n')), ['--markdown']);
  expect(stdout).toMatch(/^### Registry check: failed\n/);
  expect(stdout).toContain(String.raw`| Order 2.0.0 | \<b\>\|\@all  |`);
});

test('a base that does not exist, or a folder that is no registry, is a wrong command line and no pass', async () => {
  expect(await check({}, ['--base', 'mian'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('no commit mian'),
  });
  expect(await check({}, [], { 'README.md': '' })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('has no descriptor'),
  });
});

test('the report goes out even if the service that --env needs cannot be asked', async () => {
  expect(await check(listing(FIRST, second('long', 'FULL')), ['--env', 'prod'])).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('1 problem(s)'),
    stderr: expect.stringContaining('lacks the deployed apps'),
  });
});
