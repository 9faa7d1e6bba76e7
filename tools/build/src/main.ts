import { existsSync } from 'node:fs';
import { readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { bundle, bundlePage } from './bundle.js';
import { writeManifest } from './manifest.js';

const ENTRY_POINT = /^(main|.+\.worker)\.ts$/;

const [projectRoot] = process.argv.slice(2);
if (projectRoot === undefined) throw new Error('Name the folder of the project to build.');

const outDir = join('dist', projectRoot);
const source = join(projectRoot, 'src');
const entryPoints = (await readdir(source)).filter((name) => ENTRY_POINT.test(name)).map((name) => join(source, name));
await rm(outDir, { recursive: true, force: true });
if (existsSync(join(projectRoot, 'console'))) await bundlePage(join(projectRoot, 'console'), join(outDir, 'console'));
await writeManifest(projectRoot, outDir, await bundle(entryPoints, outDir));
