import { posix } from 'node:path';

export const IMPORT_PATHS = 'import-paths';

/**
 * Where a schema file or an import may be, best first: in the type's folder, the system's `_common`, the registry's
 * `_common`, the import paths, and last beside the importing file. A path that leaves all of these is left out.
 */
export function placesFor(written: string, descriptorPath: string, importer = descriptorPath): string[] {
  const name = written.replaceAll('\\', '/');
  if (posix.isAbsolute(name)) return [];
  const [, system = ''] = descriptorPath.split('/');
  const roots = [posix.dirname(descriptorPath), `descriptor/${system}/_common`, 'descriptor/_common', IMPORT_PATHS];
  return [...roots, posix.dirname(importer)]
    .map((folder) => posix.join(folder, name))
    .filter((path) => roots.some((root) => path.startsWith(`${root}/`)));
}
