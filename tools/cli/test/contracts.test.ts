import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startStack } from '@waypost/local-stack';
import { scratchFolder, send, TestRegistry, writeFiles } from '@waypost/testing';
import { waypost } from './waypost.js';

const { contracts, access, registryUrl } = await startStack();
const env = { WAYPOST_CONTRACTS_URL: contracts.url, WAYPOST_USERNAME: 'uploader', WAYPOST_PASSWORD: access.secret };
const schema = (version) =>
  `examples/registry/descriptor/shop/event/orderplacedevent/OrderPlacedEvent_v${version}.avdl`;

function exampleRegistry() {
  const registry = new TestRegistry(scratchFolder());
  cpSync('examples/registry', registry.folder, { recursive: true });
  registry.commit({});
  const file = join(registry.folder, 'descriptor/shop/event/orderplacedevent/OrderPlacedEvent.json');
  const save = (descriptor) => writeFileSync(file, JSON.stringify(descriptor));
  return { registry, descriptor: JSON.parse(readFileSync(file, 'utf8')), save };
}

test('explain prints who blocks each version', async () => {
  const { stdout } = await waypost(['explain', 'OrderPlacedEvent', '--app', 'shop', '--current', '1.0.0'], env);
  expect(stdout.split('\n').slice(0, 4)).toEqual([
    'VERSION  SAFE  ROLLOUT          BLOCKED BY                           FIELD             CAUSE',
    '1.1.0    yes   any-order',
    '2.0.0    no    consumers-first  billing 2.7.1, consumer on orders    lines[].quantity  TYPE_MISMATCH',
    '                                warehouse 1.9.0, consumer on orders  lines[].quantity  TYPE_MISMATCH',
  ]);
  expect((await waypost(['explain', 'a:parcel-shipped-event', '--app', 'warehouse'], env)).stdout).toContain(
    'No consumer of the message type is deployed on the topic parcels',
  );
});

test('a pipeline uploads, asks and records', async () => {
  const file = join(scratchFolder(), 'contracts.yaml');
  const yaml = `- role: CONSUMER\r\n  topic: orders\r\n  messageType: OrderPlacedEvent\r\n  messageTypeVersion: 3.0.0\r\n  registryUrl: ${registryUrl}\r\n`;
  writeFileSync(file, Buffer.from(`\ufeff${yaml}`, 'utf16le'));
  expect((await waypost(['contracts', 'upload', 'kiosk', '1/a', file], env)).code).toBe(0);
  expect(await waypost(['can-i-deploy', 'kiosk', '1/a', 'prod'], env)).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(
      /^No\. .* at currency.*\n {2}At currency, .*default.*\n.*would fit: 1.0.0, 1.1.0, 2.0.0\.\n$/,
    ),
  });
  expect((await waypost(['record-deployment', 'kiosk', '1/a', 'qa'], env)).code).toBe(0);
  const { code, stdout } = await waypost(['contracts', 'can-i-deploy', 'shop', '4.2.0', 'qa', '--json'], env);
  expect([code, JSON.parse(stdout).incompatibilities[0].target.appName]).toEqual([1, 'kiosk']);
  expect((await waypost(['can-i-deploy', 'billing', '2.7.1', 'prod'], env)).code).toBe(0);
  expect((await waypost(['record-deployment', 'a', '1', 'qa'], { ...env, WAYPOST_USERNAME: 'reader' })).code).toBe(4);
});

test.each([
  ['[{"role": "CONSUMER",\n // note\n "branch": "next"}]', 'A comment must start with #'],
  ['[{"role": "CONSUMER", /* note */ "branch": "next"}]', 'A comment must start with #'],
  ['// note\n[{"role": "CONSUMER"}]', 'A comment must start with #'],
  ['[{"role": "CONSUMER", "Branch": "next"}]', 'unknown key "Branch". There are role,'],
  ['{"contracts": [], "branch": "next"}', 'unknown key "branch"'],
])('the contracts file %j is refused', async (content, reason) => {
  const file = join(scratchFolder(), 'contracts.json');
  writeFileSync(file, content);
  expect(await waypost(['contracts', 'upload', 'a', '1', file], env)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(reason),
  });
});

test('a strict pipeline reserves, and the history and who-uses show what it did', async () => {
  const file = join(scratchFolder(), 'contracts.yaml');
  writeFileSync(
    file,
    `# note\n- { role: CONSUMER, topic: orders, messageType: OrderPlacedEvent, messageTypeVersion: 1.1.0, registryUrl: '${registryUrl}' }`,
  );
  const run = (line, user = 'uploader') => waypost(line.split(' '), { ...env, WAYPOST_USERNAME: user });
  await run(`contracts upload audit 1 ${file}`);
  expect(await run('can-i-deploy audit 1 prdo --strict --reserve')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('Warning UNKNOWN_ENVIRONMENT'),
  });
  expect(await run('plan prod audit@1 --strict')).toMatchObject({ code: 0, stdout: '1. audit 1\n' });
  expect(await run('plan prod audit@2')).toMatchObject({ code: 1, stdout: expect.stringContaining('empty list') });
  expect(await run('can-i-deploy audit 1 prod --strict --reserve')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('It is reserved.'),
  });
  expect(await run('cancel-reservation audit 1 prod --not-started')).toMatchObject({
    code: 0,
    stdout: 'Cancelled the reservation of audit 1 in PROD.\n',
  });
  await run('record-deployment audit 1 prod');
  expect((await run('who-uses OrderPlacedEvent --role consumer')).stdout).toMatch(
    /\naudit +1 +CONSUMER +orders +1.1.0\n/,
  );
  expect((await run('record-undeployment audit prod', 'writer')).code).toBe(0);
  expect((await run('who-uses OrderPlacedEvent')).stdout).not.toContain('audit');
  expect((await run('history --app audit --limit 3')).stdout).toMatch(
    /UNDEPLOYED +audit +1 +PROD +writer\n.*DEPLOYED.*\n.*RESERVATION_CANCELLED.*uploader +not started\n$/,
  );
});

test('a red app gets past its no by the baseline, or by a waiver', async () => {
  const ask = (...flags) => waypost(['can-i-deploy', 'warehouse', '1.9.0', 'prod', ...flags], env);
  expect((await ask()).code).toBe(1);
  expect(await ask('--baseline')).toMatchObject({ code: 0, stdout: expect.stringContaining('Existing INCOMPATIBLE') });
  const waive = ['waive', 'warehouse', '1.9.0', 'prod', '--reason', 'Nobody orders yet'];
  expect(await waypost(waive, { ...env, WAYPOST_USERNAME: 'writer' })).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^Yes.*Nobody orders yet.*\nWaived INCOMPATIBLE/),
  });
});

test('migrate lists the steps to a version', async () => {
  expect(await waypost(['migrate', 'OrderPlacedEvent', '--to', '2.0.0'], env)).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(
      /^STEP.*\n1 +billing +CONSUMER +orders +2.0.0\n2 +warehouse.*\n3 +shop +PRODUCER.*\n$/,
    ),
  });
});

test.each([
  ['1.0.0', ['prod'], 1, 'shop 4.2.0 is deployed with it'],
  ['3.0.0', ['prod'], 0, 'OrderPlacedEvent@3.0.0 is removed'],
  ['3.0.0', ['prdo'], 2, 'Nothing was ever deployed in PRDO'],
  ['3.0.0', ['prod', '--url', `${contracts.url}/elsewhere`], 3, 'NOT_FOUND'],
])('registry check, retiring %s with --env %j, exits with %i', async (version, flags, exitCode, text) => {
  const { registry, descriptor, save } = exampleRegistry();
  save({ ...descriptor, versions: descriptor.versions.filter((entry) => entry.version !== version) });
  const retire = ['--retire', `OrderPlacedEvent@${version}`, '--env', ...flags];
  const { code, stdout, stderr } = await waypost(
    ['registry', 'check', registry.folder, '--base', 'main', ...retire],
    env,
  );
  expect([code, stdout + stderr]).toEqual([exitCode, expect.stringContaining(text)]);
});

test('registry check tells which deployed apps a new version fits', async () => {
  const { registry, descriptor, save } = exampleRegistry();
  descriptor.versions.push({
    version: '4.0.0',
    valueSchema: 'OrderPlacedEvent_v2.0.0.avdl',
    compatibilityMode: 'NONE',
  });
  save(descriptor);
  const { code, stdout } = await waypost(
    ['registry', 'check', registry.folder, '--base', 'main', '--env', 'prod'],
    env,
  );
  expect([code, stdout]).toEqual([
    0,
    expect.stringMatching(/billing 2.7.1, consumer .* no\n.*shop 4.2.0, producer .* yes\n/),
  ]);
});

test.each([
  ['1.1.0', [], 0, 'any-order'],
  ['2.0.0', [], 1, 'consumers-first'],
  ['2.0.0', ['--require', 'backward'], 0, 'consumers-first'],
  ['3.0.0', ['--require', 'either'], 1, 'not-in-place'],
])('check of 1.0.0 against %s with %j exits with %i', async (version, flags, exitCode, rollout) => {
  const { code, stdout } = await waypost(['check', schema('1.0.0'), schema(version), '--json', ...flags]);
  expect([code, JSON.parse(stdout)]).toMatchObject([exitCode, { rollout, type: 'org.example.shop.OrderPlacedEvent' }]);
});

test("check notices where Apache Avro's defect would strike, and still says yes", async () => {
  const lines = (more) => `protocol P { record Line { boolean n; ${more} } record A { array<Line> lines; } }`;
  const folder = writeFiles(scratchFolder(), { 'A_1.avdl': lines(''), 'A_2.avdl': lines('double price = 0;') });
  expect(await waypost(['check', join(folder, 'A_1.avdl'), join(folder, 'A_2.avdl')])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('Notice DECODER_DEFECT: When the new schema reads old data: At lines[]'),
  });
});

test('check locates a fault, and does not guess between records', async () => {
  const [broken, unclear] = ['broken.avdl', 'Order_Placed_v1.avdl'].map((name) => join(scratchFolder(), name));
  writeFileSync(broken, 'protocol P {\n  record A { int }\n}');
  writeFileSync(unclear, 'protocol P { record Order {} record Order_Placed {} }');
  expect(await waypost(['check', broken, broken])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('broken.avdl:2:18'),
  });
  expect(await waypost(['check', unclear, unclear])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('--type'),
  });
  expect((await waypost(['check', unclear, unclear, '--type', 'Order_Placed'])).code).toBe(0);
});

test('check finds an import in --import-path, and prefers the file beside its importer', async () => {
  const [folder, imports] = [scratchFolder(), scratchFolder()];
  const file = join(folder, 'A.avdl');
  writeFileSync(file, 'protocol P { import idl "Outer.avdl"; record A { Part part; } }');
  writeFileSync(join(imports, 'Outer.avdl'), 'protocol O { import idl "Part.avdl"; }');
  writeFileSync(join(imports, 'Part.avdl'), 'protocol Q { record Part { int value; } }');
  expect((await waypost(['check', file, file, '--import-path', imports])).code).toBe(0);
  writeFileSync(join(folder, 'Part.avdl'), 'protocol Q { record Part { string value; } }');
  const older = join(folder, 'A_old.avdl');
  writeFileSync(older, 'protocol P { record Part { int value; } record A { Part part; } }');
  expect((await waypost(['check', older, file, '--import-path', imports])).code).toBe(0);
});

test.each([
  ['/Part.avdl', 'is an absolute path'],
  ['current/../Part.avdl', 'leaves it again'],
])('check takes no namesake for the import %s', async (imported, reason) => {
  const folder = scratchFolder();
  const file = join(folder, 'A.avdl');
  writeFileSync(file, `protocol P { import idl "${imported}"; record A { Part part; } }`);
  writeFileSync(join(folder, 'Part.avdl'), 'protocol Q { record Part { int value; } }');
  expect(await waypost(['check', file, file])).toMatchObject({ code: 2, stderr: expect.stringContaining(reason) });
});

test('check refuses an import that climbs out of a linked folder to either of two files', async () => {
  const folder = scratchFolder();
  mkdirSync(join(folder, 'releases/v2'), { recursive: true });
  symlinkSync('releases/v2', join(folder, 'current'));
  const file = join(folder, 'current/A.avdl');
  writeFileSync(file, 'protocol P { import idl "../Part.avdl"; record A { Part part; } }');
  writeFileSync(join(folder, 'releases/Part.avdl'), 'protocol Q { record Part { string value; } }');
  expect((await waypost(['check', file, file])).code).toBe(0);
  writeFileSync(join(folder, 'Part.avdl'), 'protocol Q { record Part { int value; } }');
  expect(await waypost(['check', file, file])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('could mean'),
  });
});

test('--help lists the commands and the exit codes, and that of a command its credentials', async () => {
  expect(await waypost(['--help'])).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/receive[^]*can-i-deploy[^]*Exit codes/),
  });
  expect((await waypost(['explain', '--help'])).stdout).toContain('WAYPOST_USERNAME');
});

describe("a Java build's contract files", () => {
  const built = (more) =>
    JSON.stringify({
      ...{
        contractVersion: '1.0.0',
        role: 'consumer',
        systemName: 'SHOP',
        appName: 'built',
        topics: ['built.a', 'built.b'],
      },
      ...{ messageTypeName: 'OrderPlacedEvent', messageTypeVersion: '1.0.0', registryUrl, registryBranch: 'main' },
      ...{ registryCommit: 'HEAD', compatibilityMode: 'BACKWARD', encryptionKeyId: null, ...more },
    });
  const upload = (...folders) =>
    waypost(['contracts', 'upload', 'built', '1', ...folders.map((files) => writeFiles(scratchFolder(), files))], env);

  test('upload from anywhere below several folders, each once', async () => {
    const module = {
      'classes/a/x.consumer-contract.json': built(),
      'copy/x.consumer-contract.json': built(),
      'other.json': '?',
    };
    const { stdout } = await upload(module, {
      'y.producer-contract.json': built({ role: 'producer', topics: ['built.c'] }),
    });
    const headers = { authorization: `Basic ${btoa(`uploader:${access.secret}`)}` };
    const { json } = await send(`${contracts.url}/api/contracts`, { query: { appName: 'built' }, headers });
    expect([stdout, json.map(({ topic, role, branch }) => `${role} ${topic} ${branch}`).sort()]).toEqual([
      'Uploaded 3 contract(s) of built 1.\n',
      ['CONSUMER built.a main', 'CONSUMER built.b main', 'PRODUCER built.c main'],
    ]);
  });

  test.each([
    ['There is no *-contract.json below', { 'a.json': built() }],
    ['is of the app other, not built', { 'a-contract.json': built({ appName: 'other' }) }],
    ['has the unknown key "branch"', { 'a-contract.json': built({ branch: 'next' }) }],
    ['topics must name a topic', { 'a-contract.json': built({ topics: [] }) }],
  ])('are refused with: %s', async (cause, files) => {
    expect(await upload(files)).toMatchObject({ code: 2, stderr: expect.stringContaining(cause) });
  });
});
