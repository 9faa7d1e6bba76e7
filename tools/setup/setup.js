// Installs and builds what is missing or stale. This runs before any compiler is installed, so it is JavaScript.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('../..', import.meta.url));
const verbose = process.argv.includes('--verbose');

/**
 * @param {string} message
 * @returns {never}
 */
function stop(message) {
  console.error(message);
  process.exit(1);
}

/**
 * @param {string} program
 * @param {string[]} args
 * @returns {void}
 */
function run(program, args) {
  const result = spawnSync(program, args, { cwd: root, stdio: verbose ? 'inherit' : 'pipe', encoding: 'utf8' });
  if (result.status === 0) return;
  stop(`${result.output?.join('') ?? ''}\n${[program, ...args].join(' ')} failed. ${result.error?.message ?? ''}`);
}

/** @returns {void} */
function checkNode() {
  const [major = 0, minor = 0] = process.versions.node.split('.').map(Number);
  if (major < 20 || (major === 20 && minor < 19))
    stop(`Waypost needs Node 20.19 or later; this is ${process.version}.`);
}

/** @returns {void} */
function install() {
  const stamp = join(root, 'node_modules', '.lockfile-sha256');
  const wanted = createHash('sha256')
    .update(readFileSync(join(root, 'package-lock.json')))
    .digest('hex');
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === wanted) return;
  // As the last step of npm's own installation, it finds the packages in place.
  if (!['ci', 'install'].includes(process.env.npm_command ?? '') || !existsSync(join(root, 'node_modules', 'nx'))) {
    console.error('Installing packages...');
    run('npm', ['ci', '--ignore-scripts', '--include=dev', '--no-dry-run', '--loglevel=error']);
  }
  writeFileSync(stamp, wanted);
}

/** @returns {void} */
function build() {
  const require = createRequire(import.meta.url);
  const nx = join(dirname(require.resolve('nx/package.json')), require('nx/package.json').bin.nx);
  console.error('Building...');
  run(process.execPath, [nx, 'run-many', '-t', 'build']);
}

checkNode();
install();
build();
