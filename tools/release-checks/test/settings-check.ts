import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { WORKSPACE } from '@waypost/testing';

export const SERVICES = ['message-exchange', 'contract-service', 'search-item-host'];

export function runService(service, flag, env = {}) {
  const { stdout, stderr } = spawnSync(process.execPath, [join(WORKSPACE, 'dist/apps', service, 'main.js'), flag], {
    env,
    encoding: 'utf8',
  });
  return stdout + stderr;
}

const names = new Map();
export function settingsOf(service) {
  if (!names.has(service)) names.set(service, runService(service, '--list-settings').trim().split('\n'));
  return names.get(service);
}

/** A service ignores a variable that it does not know, so a misspelt one is looked for here. */
export function expectValidSettings(service, env) {
  const known = ['SVC_CONFIG_FILE', ...settingsOf(service).map((name) => name.toUpperCase().replace(/[.-]/g, '_'))];
  expect(Object.keys(env).filter((name) => !known.includes(name))).toEqual([]);
  expect(runService(service, '--check-settings', env)).toBe(`The settings of ${service} are valid.\n`);
}
