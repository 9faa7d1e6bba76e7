import { isBuiltin } from 'node:module';
import { join } from 'node:path';
import { transformFile } from '@swc/core';
import { build, type Plugin } from 'esbuild';

/** Nest injects by decorator metadata, which swc emits and esbuild does not. */
const swc: Plugin = {
  name: 'swc',
  setup(builder) {
    builder.onLoad({ filter: /\.ts$/ }, async ({ path }) => {
      const { code } = await transformFile(path, { sourceMaps: 'inline' });
      return { contents: code, loader: 'js' };
    });
  },
};

/** Joins entry points with the workspace's libs, and returns the npm packages that the result imports. */
export async function bundle(entryPoints: string[], outDir: string): Promise<Set<string>> {
  const { metafile } = await build({
    entryPoints,
    outdir: outDir,
    bundle: true,
    splitting: true,
    packages: 'external',
    platform: 'node',
    format: 'esm',
    target: 'node20.19',
    tsconfig: 'tsconfig.base.json',

    sourcemap: true,
    metafile: true,
    plugins: [swc],
  });
  const imports = Object.values(metafile.outputs).flatMap((output) => output.imports);
  return new Set(
    imports.filter(({ external, path }) => external && !isBuiltin(path)).map(({ path }) => packageOf(path)),
  );
}

/** Joins a page's script and styles with their packages, so that the browser loads nothing from elsewhere. */
export async function bundlePage(folder: string, outDir: string): Promise<void> {
  await build({
    entryPoints: [join(folder, 'main.tsx'), join(folder, 'main.css'), 'libs/console/page/icon.svg'],
    entryNames: '[name]',
    loader: { '.svg': 'copy' },
    outdir: outDir,
    bundle: true,
    minify: true,
    format: 'esm',
    target: 'es2023',
  });
}

function packageOf(specifier: string): string {
  return specifier.split('/', specifier.startsWith('@') ? 2 : 1).join('/');
}
