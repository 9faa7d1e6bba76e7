import { cpSync, existsSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { z } from 'zod';

const names = z.record(z.string(), z.unknown()).default({});
const manifest = z.object({
  dependencies: names,
  optionalDependencies: names,
  peerDependencies: names,
  peerDependenciesMeta: z.record(z.string(), z.object({ optional: z.boolean().optional() })).default({}),
});

const [target] = process.argv.slice(2);
if (target === undefined) throw new Error('Name the folder of a built service.');

/** As Node does it: in the nearest `node_modules` that has the package. */
function locate(name: string, from: string): string | undefined {
  const candidate = join(from, 'node_modules', name);
  if (existsSync(candidate)) return candidate;
  return from === '' ? undefined : locate(name, from.slice(0, Math.max(0, from.lastIndexOf('/node_modules/'))));
}

/** An optional peer, such as a compiler or another database's driver, comes along only if the service imports it. */
function neededBy(folder: string, from: string): string[] {
  const needs = manifest.parse(JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8')));
  const peers = Object.keys(needs.peerDependencies).filter((name) => !needs.peerDependenciesMeta[name]?.optional);
  return [...Object.keys({ ...needs.dependencies, ...needs.optionalDependencies }), ...peers].flatMap(
    (name) => locate(name, from) ?? [],
  );
}

const packages = new Set(neededBy(target, ''));
for (const folder of packages) {
  for (const needed of neededBy(folder, folder)) packages.add(needed);
  cpSync(folder, join(target, folder), { recursive: true, filter: (path) => basename(path) !== 'node_modules' });
}
