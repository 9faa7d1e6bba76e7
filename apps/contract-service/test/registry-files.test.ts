import { symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { scratchFolder, writeFiles } from '@waypost/testing';
import { FOLDER, landscapeOn, newRegistry, startContracts, TYPE } from './contract-service.js';

const part = (type) => `@namespace("shop") protocol Parts { record Part { ${type} value; } }`;
const importing = (path) => `@namespace("shop") protocol P { import idl "${path}"; record ${TYPE} { Part part; } }`;

const passingOn = (path) => `protocol O { import idl "${path}"; }`;

const folderOf = (files) => writeFiles(scratchFolder(), files);

const importPaths = [
  folderOf({ 'Part.avdl': part('bytes'), 'Twice.avdl': part('int'), 'Once.avdl': part('int') }),
  folderOf({
    'Twice.avdl': part('string'),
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

test("an import is looked for in the type's folder, then the system's, the registry's and the import paths", async () => {
  const places = [
    [FOLDER, 'int'],
    ['descriptor/shop/_common', 'boolean'],
    ['descriptor/_common', 'double'],
  ];
  for (const first of [0, 1, 2, 3]) {
    const parts = Object.fromEntries(places.slice(first).map(([folder, type]) => [`${folder}/Part.avdl`, part(type)]));
    const files = { ...parts, [`${FOLDER}/New.avdl`]: importing('Part.avdl') };
    const type = places[first]?.[1] ?? 'bytes';
    expect([await judge(files, type), await judge(files, type === 'boolean' ? 'double' : 'boolean')]).toEqual([
      true,
      false,
    ]);
  }
});

test.each(['ToOnce.avdl', 'below/Up.avdl', 'current/below/Up.avdl', 'mounted/Up.avdl'])(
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
      [`${FOLDER}/a.avpr`]: utf16(JSON.stringify({ protocol: 'P', types: [record] })),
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
  [
    "another type's folder",
    { [`${FOLDER}/New.avdl`]: importing('../other/Own.avdl'), 'descriptor/shop/event/other/Own.avdl': part('int') },
    'Own.avdl',
  ],
  [
    'an import that two folders satisfy differently',
    {
      [`${FOLDER}/New.avdl`]: importing('v2/Outer.avdl'),
      [`${FOLDER}/v2/Outer.avdl`]: 'protocol O { import idl "./Own.avdl"; }',
      [`${FOLDER}/v2/Own.avdl`]: part('string'),
      [`${FOLDER}/Own.avdl`]: part('int'),
    },
    'which differ',
  ],
  [
    'an import that differs only below an equal file',
    {
      [`${FOLDER}/New.avdl`]: importing('v2/Outer.avdl'),
      [`${FOLDER}/v2/Outer.avdl`]: 'protocol O { import idl "Middle.avdl"; }',
      [`${FOLDER}/v2/Middle.avdl`]: 'protocol M { import idl "Own.avdl"; }',
      [`${FOLDER}/Middle.avdl`]: 'protocol M { import idl "Own.avdl"; }',
      [`${FOLDER}/v2/Own.avdl`]: part('string'),
      [`${FOLDER}/Own.avdl`]: part('int'),
    },
    'v2/Own.avdl or',
  ],
  [
    'a path that climbs to a folder that is not searched, and has a namesake in one that is',
    {
      [`${FOLDER}/New.avdl`]: importing('../_common/Own.avdl'),
      'descriptor/shop/event/_common/Own.avdl': part('string'),
      'descriptor/shop/_common/Own.avdl': part('int'),
    },
    'cannot find the import',
  ],
  [
    'an import that two import paths satisfy differently',
    { [`${FOLDER}/New.avdl`]: importing('ToTwice.avdl') },
    'which differ',
  ],
  ...['import-paths', 'import-paths[0]'].map((name) => [
    `a path that climbs to a folder named ${name}`,
    { [`${FOLDER}/New.avdl`]: importing(`../../../../${name}/Once.avdl`), [`${name}/Once.avdl`]: part('string') },
    'cannot find the import',
  ]),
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
