import { readFile, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { z } from 'zod';

const workspaceManifest = z.object({ version: z.string(), dependencies: z.record(z.string(), z.string()) });

/** Writes the bundle's own package.json, and fails the build if the bundle imports what production would lack. */
export async function writeManifest(projectRoot: string, outDir: string, imported: Set<string>): Promise<void> {
  const workspace = workspaceManifest.parse(JSON.parse(await readFile('package.json', 'utf8')));
  const undeclared = [...imported].filter((name) => !(name in workspace.dependencies));
  if (undeclared.length > 0) {
    throw new Error(
      `${projectRoot} imports ${undeclared.join(', ')}, which package.json does not list in dependencies.`,
    );
  }
  const manifest = {
    name: `@waypost/${basename(projectRoot)}`,
    version: workspace.version,
    license: 'UNLICENSED',
    private: true,
    type: 'module',
    // Swagger UI's package would otherwise report each installation to its makers.
    scarfSettings: { enabled: false },
    dependencies: Object.fromEntries(Object.entries(workspace.dependencies).filter(([name]) => imported.has(name))),
  };
  await writeFile(join(outDir, 'package.json'), `${JSON.stringify(manifest, null, 2)}\n`);
}
