import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { eventually, Program, scratchFolder, WORKSPACE, writeFiles } from '@waypost/testing';
import { startGateway } from './gateway.js';
import { application, filesIn, uploadsOf } from './stack.js';
import { waypost } from './waypost.js';

const [home, gateway] = [scratchFolder(), await startGateway()];
const run = async (program, args, env = process.env) =>
  (await promisify(execFile)(program, args, { cwd: home, env })).stdout;
await run('npm', ['pack', '--loglevel=error', `${WORKSPACE}tools/cli/client`]);
await run('npm', ['install', '--loglevel=error', '--prefix', '.', `./${readdirSync(home)[0]}`]);
const COMMAND = join(home, 'node_modules/.bin/waypost');
const environmentOf = (bpId) => ({ PATH: process.env.PATH, ...gateway.environmentOf(bpId) });

test('it is under 10 MB installed, and has every command but those of the local stack', async () => {
  const installed = join(home, 'node_modules');
  const sizes = readdirSync(installed, { recursive: true }).map((path) => statSync(join(installed, path)).size);
  expect(sizes.reduce((sum, size) => sum + size)).toBeLessThan(10_000_000);
  const commandsIn = (help) => help.match(/(?<=^ {2})[a-z][\w-]+/gm);
  const [own, all] = [commandsIn(await run(COMMAND, ['--help'])), commandsIn((await waypost(['--help'])).stdout)];
  expect(all.filter((name) => !own.includes(name)).sort()).toEqual(['demo', 'start', 'token']);
});

test("its help starts with a partner's commands", async () => {
  expect(await run(COMMAND, ['--help'])).toMatch(/help for command\n\nFor partners:\n {2}send [^]*?\n {2}receive /);
});

test('1,000 files go through a proxy although it is killed twice, and each arrives once with its name', async () => {
  const [bpId, outbox, inbox] = [randomUUID(), scratchFolder(), scratchFolder()];
  const files = Object.fromEntries(Array.from({ length: 1000 }, (_, n) => [`Rechnung Nº ${n}.xml`, `<n>${n}</n>`]));
  writeFiles(outbox, files);
  const args = ['send', outbox, '--bp-id', bpId, '--type', 'invoice', '--settle', '1'];
  const sent = () => (existsSync(join(outbox, 'sent')) ? filesIn(join(outbox, 'sent')).length : 0);
  for (const count of [200, 600]) {
    const sender = new Program('send', [COMMAND, ...args], { env: environmentOf(bpId) });
    await sender.until(() => sent() >= count);
    expect(await sender.stop('SIGKILL')).toBeNull();
  }
  await run(COMMAND, args, environmentOf(bpId));
  expect([filesIn(outbox), sent(), (await uploadsOf(bpId)).length]).toEqual([['sent'], 1000, 1000]);
  await run(COMMAND, ['receive', '--inbound', '--keep-names', '--bp-id', bpId, '--into', inbox], {
    PATH: process.env.PATH,
    ...application,
  });
  expect(Object.fromEntries(filesIn(inbox).map((name) => [name, readFileSync(join(inbox, name), 'utf8')]))).toEqual(
    files,
  );
  await eventually('the proxy has logged the three runs', () => gateway.proxy.tunnels().length >= 6);
});

test("the program in the package's README compiles against its types, and trades messages", async () => {
  const [, program] = /```ts\n([^]*?)```/.exec(
    readFileSync(join(home, 'node_modules/@waypost/client/README.md'), 'utf8'),
  );
  writeFiles(home, { 'partner.mts': program, 'invoice.xml': '<invoice/>', 'order.xml': '<order/>' });
  const flags = [
    '--strict',
    '--module',
    'nodenext',
    '--target',
    'es2023',
    '--types',
    'node',
    '--typeRoots',
    `${WORKSPACE}node_modules/@types`,
  ];
  await run(`${WORKSPACE}node_modules/.bin/tsc`, [...flags, 'partner.mts']);
  const id = (
    await waypost(['publish', join(home, 'order.xml'), '--bp-id', 'acme', '--type', 't', '--topic', 'n'], application)
  ).stdout.trim();

  expect(await run(process.execPath, ['partner.mjs'], environmentOf('acme'))).toBe('order.xml has 8 bytes\nWAITING\n');
  expect([readFileSync(join(home, id), 'utf8'), (await uploadsOf('acme')).length]).toEqual(['<order/>', 1]);
  expect((await waypost(['status', id, '--bp-id', 'acme'], application)).stdout).toContain('ACKNOWLEDGED');
});
