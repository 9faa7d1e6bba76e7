import { execFileSync, execSync } from 'node:child_process';
import { once } from 'node:events';
import { realpathSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { atStop, eventually, Program, scratchFolder, send } from '@waypost/testing';
import { COMMAND, waypost } from './waypost.js';

/** Below the ports that other tests are given. */
const PORT = 12_000 + (process.pid % 1000) * 5;
const folder = scratchFolder();
const flags = ['--port', `${PORT}`, '--data-dir', folder];
const env = { PATH: process.env.PATH };

async function start() {
  const program = new Program('waypost', [...COMMAND, 'start', ...flags], { env });
  await program.until(() => program.output.includes('Ctrl-C stops it'));
  const children = execFileSync('pgrep', ['-P', `${program.pid}`], { encoding: 'utf8' })
    .trim()
    .split('\n');
  const alive = () =>
    execSync(`ps -o stat= -p ${children.join()} || true`, { encoding: 'utf8' })
      .split('\n')
      .filter((state) => /^[^Z]/.test(state));
  return { program, alive, commands: program.output.split('\n').filter((line) => line.startsWith('curl ')) };
}

test('start prints commands that work, keeps its data, and leaves no process behind however it ends', async () => {
  const first = await start();
  const data = realpathSync(join(folder, 'postgres'));
  atStop(() => rmSync(data, { recursive: true, force: true }));
  const answers = first.commands.map((command) => execSync(`${command} --silent --fail`, { encoding: 'utf8' }));
  expect([answers[1], answers[4], answers[5]]).toEqual([
    '<invoice/>',
    '<receipt/>',
    '{"releases":[{"version":"1.1.0"}]}',
  ]);
  expect(await waypost(['start', '--port', `${PORT + 5}`, '--data-dir', folder])).toMatchObject({
    code: 6,
    stderr: expect.stringContaining('already runs'),
  });

  const { stdout: token } = await waypost(['token', 'partner', '--bp-id', 'globex', '--data-dir', folder]);
  const headers = { authorization: `Bearer ${token.trim()}`, 'bp-id': 'globex' };
  expect((await send(`http://127.0.0.1:${PORT}/api/partner/v4/messages`, { headers })).json).toEqual({ messages: [] });
  expect(first.program.output).toContain(`http://127.0.0.1:${PORT}/console`);
  const operator = { WAYPOST_TOKEN: (await waypost(['token', 'operator', '--data-dir', folder])).stdout };
  const rejected = async () =>
    (await waypost(['find', '--status', 'REJECTED', '--json', '--url', `http://127.0.0.1:${PORT}`], operator)).stdout;
  const evidenceKeys = async () => (await send(`http://127.0.0.1:${PORT}/api/partner/v4/keys`)).json.keys;
  const [evidenceKey] = await evidenceKeys();
  const samples = await rejected();
  expect(samples).toContain('sample-invoice');
  expect([first.alive().length > 3, await first.program.stop('SIGINT'), first.alive()]).toEqual([true, 0, []]);

  const second = await start();
  expect(execSync(`${first.commands[1]} --silent`, { encoding: 'utf8' })).toBe('<invoice/>');
  expect([await rejected(), await evidenceKeys()]).toEqual([samples, [evidenceKey]]);
  await second.program.stop('SIGKILL');
  await eventually('its children have ended', () => second.alive().length === 0);
});

test('a taken port is named', async () => {
  const squatter = createServer().listen(PORT + 1, '127.0.0.1');
  await once(squatter, 'listening');
  const { code, stderr } = await waypost(['start', ...flags]).finally(() => squatter.close());
  expect([code, stderr]).toEqual([6, expect.stringContaining(`Port ${PORT + 1}, for contract-service, is taken`)]);
});

test('the demo passes every step', async () => {
  const { code, stdout } = await waypost(['demo', '--json']);
  expect([
    code,
    stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line).step).length,
  ]).toEqual([0, 18]);
});
