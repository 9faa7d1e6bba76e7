import { posix } from 'node:path';

export const IMPORT_PATHS = 'import-paths';

interface Places {
  /** The type's folder, the system's `_common`, the registry's `_common` and the import paths, best first. */
  searched: string[];
  /** Where Avro's own tools look first. */
  besideImporter: string[];
}

/** Where a schema file or an import may be. A path that leaves all the searched folders is left out. */
export function placesFor(written: string, descriptorPath: string, importer = descriptorPath): Places {
  const name = written.replaceAll('\\', '/');
  const [, system = ''] = descriptorPath.split('/');
  const roots = [posix.dirname(descriptorPath), `descriptor/${system}/_common`, 'descriptor/_common', IMPORT_PATHS];
  const within = (folders: string[]): string[] => {
    const paths = posix.isAbsolute(name) ? [] : folders.map((folder) => posix.join(folder, name));
    return paths.filter((path) => roots.some((root) => path.startsWith(`${root}/`)));
  };
  return { searched: within(roots), besideImporter: within([posix.dirname(importer)]) };
}

/** The one of `links` that is the path itself or a folder above it. */
export function linkOn(path: string, links: Set<string>): string | undefined {
  for (let part = path; part !== '.'; part = posix.dirname(part)) if (links.has(part)) return part;
  return undefined;
}
