import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { WORKSPACE } from '@waypost/testing';

export const SERVICES = ['message-exchange', 'contract-service', 'search-item-host'];

export function runService(service, flags, env = {}) {
  const { stdout, stderr } = spawnSync(
    process.execPath,
    [join(WORKSPACE, 'dist/apps', service, 'main.js'), ...flags.split(' ')],
    {
      env,
      encoding: 'utf8',
    },
  );
  return stdout + stderr;
}

/** An unknown variable gives a warning, which fails this too. */
export function expectValidSettings(service, env) {
  expect(runService(service, '--check-settings', env)).toBe(`The settings of ${service} are valid.\n`);
}
