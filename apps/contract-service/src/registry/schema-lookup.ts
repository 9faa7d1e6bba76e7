import { posix } from 'node:path';

interface Places {
  /** The type's folder, the system's `_common`, the registry's `_common` and the import paths, best first. */
  searched: string[];
  /** Where Avro's own tools look first. */
  besideImporter: string[];
}

/**
 * Where a schema file or an import may be. A path may lead from one of the registry's searched folders to another, but
 * neither into an import path nor out of one.
 */
export function placesFor(
  written: string,
  descriptorPath: string,
  importRoots: string[],
  importer = descriptorPath,
): Places {
  const name = written.replaceAll('\\', '/');
  const [, system = ''] = descriptorPath.split('/');
  const registryRoots = [posix.dirname(descriptorPath), `descriptor/${system}/_common`, 'descriptor/_common'];
  const staysWithin = (folder: string): boolean => {
    const [top = '', ...below] = folder.split('/');
    if (importRoots.includes(top)) return !posix.join(...below, name).startsWith('../');
    return registryRoots.some((root) => posix.join(folder, name).startsWith(`${root}/`));
  };
  const within = (folders: string[]): string[] => folders.filter(staysWithin).map((folder) => posix.join(folder, name));
  return { searched: within([...registryRoots, ...importRoots]), besideImporter: within([posix.dirname(importer)]) };
}

/** The one of `obstacles` that is the path itself or a folder above it. */
export function obstacleOn(path: string, obstacles: Set<string>): string | undefined {
  for (let part = path; part !== '.'; part = posix.dirname(part)) if (obstacles.has(part)) return part;
  return undefined;
}
