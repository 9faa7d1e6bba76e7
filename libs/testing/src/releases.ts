import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { WORKSPACE } from '@waypost/local-stack';

/** The released commits, one for each version of the stored format, oldest first. */
export const RELEASES = ['a36a516', '930614f'];

/** A checkout of a released commit, with its own packages, and its services and its command built. It is kept for the next time. */
export async function buildRelease(commit: string): Promise<string> {
  const cwd = join(WORKSPACE, '.waypost-releases', commit);
  const run = (program: string, ...args: string[]): Promise<unknown> => promisify(execFile)(program, args, { cwd });
  if (existsSync(join(cwd, 'built'))) return cwd;
  rmSync(cwd, { recursive: true, force: true });
  mkdirSync(cwd, { recursive: true });
  await run('git', '-C', WORKSPACE, 'archive', `--output=${join(cwd, 'source.tar')}`, commit);
  await run('tar', '-xf', 'source.tar');
  await run('npm', 'ci', '--prefix', cwd, '--ignore-scripts', '--include=dev', '--prefer-offline', '--no-audit');
  for (const project of [...readdirSync(join(cwd, 'apps')).map((app) => `apps/${app}`), 'tools/cli']) {
    await run(process.execPath, '--import', 'tsx', 'tools/build/src/main.ts', project);
  }
  writeFileSync(join(cwd, 'built'), '');
  return cwd;
}
