import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { z } from 'zod';
import { LaunchError } from './launch-error.js';
import { findProgram } from './program.js';
import { WORKSPACE } from './service.js';

const landscape = z.array(
  z.object({
    appName: z.string(),
    appVersion: z.string(),
    environments: z.array(z.string()),
    contracts: z.array(z.looseObject({})),
  }),
);

export const EXAMPLE_INDEX_TYPES = [
  { originType: 'Order', majorVersion: 1, minorVersion: 0, fields: { customer_name: 'customer.name' } },
  {
    originType: 'Order',
    majorVersion: 2,
    minorVersion: 0,
    fields: { customer_name: 'customer.name', total: '$sum(lines.(price * quantity))' },
  },
];

/** Makes a git repository of the example registry, unless there is one, which its user may have changed. */
export function createExampleRegistry(folder: string): void {
  if (!findProgram('git')) throw new LaunchError('The contract service needs git, which is not on PATH.');
  if (existsSync(folder)) return;
  const staging = `${folder}.new`;
  rmSync(staging, { recursive: true, force: true });
  cpSync(join(WORKSPACE, 'examples/registry'), staging, { recursive: true });
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1', GIT_CONFIG_GLOBAL: '/dev/null' };
  const author = ['-c', 'user.name=Waypost', '-c', 'user.email=waypost@example.org'];
  for (const args of [
    ['init', '-b', 'main'],
    ['add', '.'],
    [...author, 'commit', '-m', 'Add the example types'],
  ]) {
    execFileSync('git', args, { cwd: staging, env, stdio: 'pipe' });
  }
  renameSync(staging, folder);
}

/** Uploads and deploys the example apps, unless something has been deployed before. */
export async function seedLandscape(url: string, authorization: string, registryUrl: string): Promise<void> {
  const call = async (method: string, path: string, body?: object): Promise<string> => {
    const headers = { authorization, 'content-type': 'application/json' };
    const response = await fetch(`${url}/api/${path}`, { method, headers, body: body && JSON.stringify(body) });
    if (!response.ok) throw new LaunchError(`The example contracts were refused: ${await response.text()}`);
    return response.text();
  };
  if ((await call('GET', 'deployments')) !== '[]') return;
  const apps = landscape.parse(parse(readFileSync(join(WORKSPACE, 'examples/landscape.yaml'), 'utf8')));
  for (const { appName, appVersion, environments, contracts } of apps) {
    await call('PUT', `contracts/${appName}/${appVersion}`, {
      contracts: contracts.map((contract) => ({ ...contract, registryUrl })),
    });
    for (const environment of environments) await call('PUT', `deployments/${appName}/${appVersion}/${environment}`);
  }
}
