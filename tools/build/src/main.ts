import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { bundle } from './bundle.js';
import { writeManifest } from './manifest.js';

const [projectRoot] = process.argv.slice(2);
if (projectRoot === undefined) throw new Error('Name the folder of the project to build.');

const outDir = join('dist', projectRoot);
await rm(outDir, { recursive: true, force: true });
await writeManifest(projectRoot, outDir, await bundle(join(projectRoot, 'src/main.ts'), outDir));
