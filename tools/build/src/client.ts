import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { execFileSync } from 'node:child_process';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { build } from 'esbuild';

// Builds @waypost/client. Its packages are bundled, since as dependencies they would be several times its size.

const OUT = 'tools/cli/client/dist';
/** What the entry point's types refer to. */
const PUBLIC = ['index', 'failure', 'library/partner-client', 'library/partner-types'];

rmSync(OUT, { recursive: true, force: true });
const { metafile } = await build({
  entryPoints: ['tools/cli/src/client-main.ts', 'tools/cli/src/index.ts'],
  outdir: OUT,
  bundle: true,
  splitting: true,
  external: ['fs-native-extensions', 'kerberos'],
  platform: 'node',
  // The other build of jsonc-parser loads its parts in a way that no bundler follows.
  mainFields: ['module', 'main'],
  format: 'esm',
  target: 'node20.19',
  tsconfig: 'tsconfig.base.json',
  metafile: true,
  // The CommonJS packages among them call it.
  banner: {
    js: "import { createRequire as newRequire } from 'node:module'; const require = newRequire(import.meta.url);",
  },
});

const packages = new Set(
  Object.keys(metafile.inputs).flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []),
);
writeFileSync(join(OUT, 'THIRD-PARTY-LICENSES.txt'), [...packages].sort().map(licenceOf).join('\n\n'));

const types = mkdtempSync(join(tmpdir(), 'waypost-types-'));
const emit = [
  '--noEmit',
  'false',
  '--declaration',
  '--emitDeclarationOnly',
  '--noCheck',
  '--rootDir',
  '.',
  '--outDir',
  types,
];
execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', '-p', 'tools/cli', ...emit], { stdio: 'inherit' });
for (const name of PUBLIC) cpSync(join(types, 'tools/cli/src', `${name}.d.ts`), join(OUT, 'types', `${name}.d.ts`));
rmSync(types, { recursive: true });

function licenceOf(folder: string): string {
  const { name, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8')) as Record<
    'name' | 'license',
    string
  >;
  const file = readdirSync(folder).find((each) => /^licen[cs]e/i.test(each));
  return `== ${name} (${license})\n\n${file ? readFileSync(join(folder, file), 'utf8') : ''}`;
}
