import { symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { eventFiles, scratchFolder, writeFiles } from '@waypost/testing';
import { FOLDER, landscapeOn, newRegistry, startContracts, TYPE } from './contract-service.js';

const part = (type) => `@namespace("shop") protocol Parts { record Part { ${type} value; } }`;
const importing = (path) => `@namespace("shop") protocol P { import idl "${path}"; record ${TYPE} { Part part; } }`;

const passingOn = (path) => `protocol O { import idl "${path}"; }`;

const folderOf = (files) => writeFiles(scratchFolder(), files);

const importPaths = [
  folderOf({ 'Part.avdl': part('bytes'), 'Twice.avdl': part('string'), 'Once.avdl': part('int') }),
  folderOf({
    'Twice.avdl': part('int'),
    'ToTwice.avdl': passingOn('Twice.avdl'),
    'ToOnce.avdl': passingOn('Once.avdl'),
    'Second.avdl': part('int'),
    'below/Up.avdl': passingOn('../Second.avdl'),
    'Out.avdl': passingOn('../descriptor/_common/Own.avdl'),
    'Own.txt': part('string'),
    'ToText.avdl': passingOn('Own.txt'),
    '.hidden/Own.avdl': part('string'),
    'ToHidden.avdl': passingOn('.hidden/Own.avdl'),
    'releases/Second.avdl': part('string'),
    'releases/v2/Up.avdl': passingOn('../Second.avdl'),
    'releases/v2/Local.avdl': part('int'),
    'releases/v2/below/Up.avdl': passingOn('../Local.avdl'),
    mounted: 'A file that is named like a folder of the next import path.',
  }),
  folderOf({ '..1/Mounted.avdl': part('int'), '..1/mounted/Up.avdl': passingOn('../Mounted.avdl') }),
];
symlinkSync('releases/v2', join(importPaths[1], 'current'));
// The third is laid out as Kubernetes mounts a ConfigMap.
symlinkSync('..1', join(importPaths[2], '..data'));
for (const name of ['Mounted.avdl', 'mounted']) symlinkSync(`..data/${name}`, join(importPaths[2], name));
const outside = join(scratchFolder(), 'Outside.avdl');
writeFileSync(outside, part('int'));
const service = await startContracts({ '.registry.import-paths': importPaths, '.registry.max-file-bytes': 20_000 });

const descriptorOf = (valueSchema, more = { eventName: TYPE, definingSystem: 'SHOP' }) =>
  JSON.stringify({
    ...more,
    versions: [
      { version: '1.0.0', valueSchema: 'Base.avdl' },
      { version: '2.0.0', valueSchema },
    ],
  });

/** Judges the version 2.0.0 against a deployed producer whose part holds `type`. */
async function judge(files, type = 'int', prepare = (registry) => registry) {
  const base = `@namespace("shop") protocol P { record Part { ${type} value; } record ${TYPE} { Part part; } }`;
  const registry = newRegistry({
    [`${FOLDER}/${TYPE}.json`]: descriptorOf('New.avdl'),
    [`${FOLDER}/Base.avdl`]: base,
    ...files,
  });
  prepare(registry);
  const { deploy, contract, explain } = landscapeOn(service, registry);
  await deploy('shop', [contract('PRODUCER')]);
  const [{ safe, problem }] = (await explain()).candidates;
  return problem ?? safe;
}

test("an import is looked for beside its importer, then in the import paths, the system's _common and the registry", async () => {
  const inRegistry = [
    ['descriptor/shop/_common', 'boolean'],
    ['descriptor', 'long'],
    ['descriptor/_common', 'double'],
  ];
  const reads = async (name, places, type) => {
    const parts = Object.fromEntries(places.map(([folder, type]) => [`${folder}/${name}`, part(type)]));
    const files = { ...parts, [`${FOLDER}/New.avdl`]: importing(name) };
    return [await judge(files, type), await judge(files, type === 'double' ? 'string' : 'double')];
  };
  expect(await reads('Part.avdl', [[FOLDER, 'int'], ...inRegistry], 'int')).toEqual([true, false]);
  expect(await reads('Part.avdl', inRegistry, 'bytes')).toEqual([true, false]);
  for (const [first, [, type]] of inRegistry.entries())
    expect(await reads('Mine.avdl', inRegistry.slice(first), type)).toEqual([true, false]);
});

test.each([
  ['../../../crm/_common/Own.avdl', 'descriptor/crm/_common/Own.avdl'],
  ['crm/_common/Own.avdl', 'descriptor/crm/_common/Own.avdl'],
  ['../other/Own.avdl', 'descriptor/shop/event/other/Own.avdl'],
  ['../../../../schema/Own.avdl', 'schema/Own.avdl'],
  ['classpath:/Own.avdl', 'descriptor/shop/_common/Own.avdl'],
])('the import %s finds %s, and no namesake', async (imported, path) => {
  const files = {
    [`${FOLDER}/New.avdl`]: importing(imported),
    [path]: part('int'),
    [`${FOLDER}/Own.avdl`]: part('string'),
  };
  expect([await judge(files), await judge(files, 'string')]).toEqual([true, false]);
});

test('a descriptor with a trailing comma is refused with its line and column', async () => {
  const registry = newRegistry({ [`${FOLDER}/${TYPE}.json`]: '{\r\n  "versions": [\r\n    {},\r\n  ]\r\n}' });
  const { json } = await service.upload('shop', '1', [landscapeOn(service, registry).contract('PRODUCER')]);
  expect(json.detail).toContain('is not valid JSON at line 4, column 3');
});

test('two types whose names differ only in letter case are told apart', async () => {
  const twin = Object.entries(eventFiles('ORDEREvent', { '1.0.0': 'string a;', '1.5.0': 'string a;' })).map(
    ([path, text]) => [path.replace('shop', 'crm'), text.replace('SHOP', 'CRM')],
  );
  const registry = newRegistry({
    ...eventFiles(TYPE, { '1.0.0': 'int a;', '1.1.0': 'int a;' }),
    ...Object.fromEntries(twin),
  });
  const { deploy, contract, explain } = landscapeOn(service, registry);
  await deploy('shop', [contract('PRODUCER')]);
  await deploy('crm', [contract('PRODUCER', '1.0.0', { messageType: 'ORDEREvent', topic: 'crm' })]);
  const candidatesOf = async (system) =>
    (await explain({ currentValue: '1.0.1-feature_x-SNAPSHOT' }, `a.messagetype.${system}:order-event`)).candidates;
  expect(await candidatesOf('shop')).toMatchObject([{ version: '1.1.0', safe: true }]);
  expect(await candidatesOf('crm')).toMatchObject([{ version: '1.5.0', safe: true }]);
});

test.each(['ToOnce.avdl', 'ToTwice.avdl', 'below/Up.avdl', 'current/below/Up.avdl', 'mounted/Up.avdl'])(
  '%s in an import path finds its own import',
  async (name) => {
    const files = { [`${FOLDER}/New.avdl`]: importing(name) };
    expect([await judge(files), await judge(files, 'string')]).toEqual([true, false]);
  },
);

test('schemas as JSON, commands, and files as Windows saves them are read', async () => {
  const record = { type: 'record', name: TYPE, namespace: 'shop', fields: [] };
  const command = { commandName: TYPE, publishingSystem: 'Shop' };
  const utf16 = (text) => Buffer.from(`\ufeff${text}\r\n`, 'utf16le');
  expect(
    await judge({
      [`${FOLDER}/${TYPE}.json`]: utf16(descriptorOf('a.avsc', command)),
      [`${FOLDER}/a.avsc`]: `\ufeff${JSON.stringify(record)}`,
    }),
  ).toBe(true);
  expect(
    await judge({
      [`${FOLDER}/${TYPE}.json`]: descriptorOf('a.avpr'),
      [`${FOLDER}/a.avpr`]: utf16(JSON.stringify({ protocol: 'P', types: [record], messages: [] })),
    }),
  ).toBe(true);
  expect(
    await judge({
      [`${FOLDER}/New.avdl`]: importing('../../_common/Own.avdl'),
      'descriptor/shop/_common/Own.avdl': utf16(part('int')),
    }),
  ).toBe(true);
});

test.each([
  ['an absolute path', { [`${FOLDER}/New.avdl`]: importing(outside) }, 'Outside.avdl'],
  [
    'a path that leaves the registry',
    { [`${FOLDER}/New.avdl`]: importing(`${'../'.repeat(12)}${outside}`) },
    'Outside.avdl',
  ],
  ['a missing import', { [`${FOLDER}/New.avdl`]: importing('Missing.avdl') }, 'import-paths'],
  [
    'a path that climbs to nothing, and has a namesake in a folder that is searched',
    { [`${FOLDER}/New.avdl`]: importing('../_common/Own.avdl'), 'descriptor/shop/_common/Own.avdl': part('int') },
    'cannot find the import',
  ],
  [
    'a path that climbs to a folder named like an import path',
    { [`${FOLDER}/New.avdl`]: importing('../../../../import-paths[0]/Once.avdl') },
    'cannot find the import',
  ],
  [
    'a path that climbs out of an import path',
    { [`${FOLDER}/New.avdl`]: importing('Out.avdl'), 'descriptor/_common/Own.avdl': part('int') },
    'cannot find the import',
  ],
  ...[
    ['ToText.avdl', 'Own.txt'],
    ['ToHidden.avdl', '.hidden/Own.avdl'],
  ].map(([importer, name]) => [
    `${name}, which is not read from an import path and has a namesake,`,
    { [`${FOLDER}/New.avdl`]: importing(importer), [`${FOLDER}/${name}`]: part('int') },
    'is not read',
  ]),
  [
    'a path that enters a folder, which may be a link, and leaves it again',
    { [`${FOLDER}/New.avdl`]: importing('current/../Own.avdl'), [`${FOLDER}/Own.avdl`]: part('int') },
    'leaves it again',
  ],
  [
    'a path that climbs out of a linked folder',
    { [`${FOLDER}/New.avdl`]: importing('current/Up.avdl') },
    'current, which is a symbolic link',
  ],
  [
    'a logical type on a union',
    { [`${FOLDER}/New.avdl`]: `protocol P { record ${TYPE} { @logicalType("date") union { null, int } a = null; } }` },
    'put it on the branch',
  ],
  ['a no-break space', { [`${FOLDER}/New.avdl`]: 'protocol\u00a0P {}' }, 'U+00A0'],
  ['a missing file', {}, "New.avdl is not in the type's folder"],
  ['an oversized file', { [`${FOLDER}/New.avdl`]: ' '.repeat(20_001) }, 'over the limit of 20000 bytes'],
  [
    'deep nesting',
    { [`${FOLDER}/New.avdl`]: `protocol P { record ${TYPE} { ${'array<'.repeat(600)}int${'>'.repeat(600)} a; } }` },
    '500',
  ],
  ['another record', { [`${FOLDER}/New.avdl`]: part('int') }, TYPE],
])('%s makes a version unreadable', async (_, files, problem) => {
  expect(await judge(files)).toContain(problem);
});

test('a type whose alias takes over a type that is still in use is not safe', async () => {
  const added = (aliases) =>
    `@namespace("shop") protocol P { record Part { int value; } ${aliases} record Piece { } record ${TYPE} { Part part; Piece? piece = null; } }`;
  expect([
    await judge({ [`${FOLDER}/New.avdl`]: added('') }),
    await judge({ [`${FOLDER}/New.avdl`]: added('@aliases(["Part"])') }),
  ]).toEqual([true, false]);
});

test.each([
  ['Outside.avdl', 'Outside.avdl', outside],
  ['parts', 'parts/Outside.avdl', dirname(outside)],
])('the symbolic link %s is neither followed nor passed over for a namesake', async (name, imported, target) => {
  const link = (registry) => {
    symlinkSync(target, join(registry.folder, FOLDER, name));
    registry.commit({});
  };
  const files = { [`${FOLDER}/New.avdl`]: importing(imported), [`descriptor/_common/${imported}`]: part('int') };
  expect([await judge(files), await judge(files, 'int', link)]).toEqual([
    true,
    expect.stringContaining(`${name} is a symbolic link`),
  ]);
});

test('files that import each other are each read once', async () => {
  const back = '@namespace("shop") protocol Parts { import idl "New.avdl"; record Part { int value; } }';
  expect(await judge({ [`${FOLDER}/New.avdl`]: importing('Back.avdl'), [`${FOLDER}/Back.avdl`]: back })).toBe(true);
});
