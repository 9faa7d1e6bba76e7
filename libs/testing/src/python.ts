import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { WORKSPACE } from '@waypost/local-stack';

/** The path of a Python that has the packages of `libs/testing/python/requirements.txt`. */
export async function preparePython(): Promise<string> {
  const { stdout } = await promisify(execFile)('bash', [join(WORKSPACE, 'libs/testing/python/prepare.sh')]);
  return join(stdout.trim(), 'python');
}
