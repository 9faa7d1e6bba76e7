import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startStack } from '@waypost/local-stack';
import { scratchFolder } from '@waypost/testing';
import { waypost } from './waypost.js';

const { contracts, access, registryUrl } = await startStack();
const env = { WAYPOST_CONTRACTS_URL: contracts.url, WAYPOST_USERNAME: 'uploader', WAYPOST_PASSWORD: access.secret };
const schema = (version) =>
  `examples/registry/descriptor/shop/event/orderplacedevent/OrderPlacedEvent_v${version}.avdl`;

test('explain prints who blocks each version', async () => {
  const { stdout } = await waypost(
    ['explain', 'org.example.messagetype.shop:order-placed-event', '--app', 'shop', '--current', '1.0.0'],
    env,
  );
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
    stdout: expect.stringMatching(/^No\. .* at currency/),
  });
  expect((await waypost(['record-deployment', 'kiosk', '1/a', 'qa'], env)).code).toBe(0);
  const { code, stdout } = await waypost(['contracts', 'can-i-deploy', 'shop', '4.2.0', 'qa', '--json'], env);
  expect([code, JSON.parse(stdout).incompatibilities[0].target.appName]).toEqual([1, 'kiosk']);
  expect((await waypost(['can-i-deploy', 'billing', '2.7.1', 'prod'], env)).code).toBe(0);
  expect((await waypost(['record-deployment', 'a', '1', 'qa'], { ...env, WAYPOST_USERNAME: 'reader' })).code).toBe(4);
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

test('check finds an import in --import-path, and refuses one that a different file beside its importer shadows', async () => {
  const [folder, imports] = [scratchFolder(), scratchFolder()];
  const file = join(folder, 'A.avdl');
  writeFileSync(file, 'protocol P { import idl "Outer.avdl"; record A { Part part; } }');
  writeFileSync(join(imports, 'Outer.avdl'), 'protocol O { import idl "Part.avdl"; }');
  writeFileSync(join(imports, 'Part.avdl'), 'protocol Q { record Part { int value; } }');
  expect((await waypost(['check', file, file, '--import-path', imports])).code).toBe(0);
  writeFileSync(join(folder, 'Part.avdl'), 'protocol Q { record Part { string value; } }');
  expect(await waypost(['check', file, file, '--import-path', imports])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('which differ'),
  });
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
