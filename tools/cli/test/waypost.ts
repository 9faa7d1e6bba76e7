import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { WORKSPACE } from '@waypost/testing';

export const COMMAND = [process.execPath, `${WORKSPACE}dist/tools/cli/main.js`];

export async function waypost(args, env = {}, input = '') {
  const child = spawn(COMMAND[0], [COMMAND[1], ...args], { env: { PATH: process.env.PATH, ...env } });
  child.stdin.on('error', () => undefined).end(input);
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')]);
  return { code, stdout, stderr };
}
