import { posix } from 'node:path';

/**
 * The folders in which a file is looked for when it is not beside its importer, best first. The first three are the
 * class path of the registries' own compiler.
 */
export function searchedFolders(descriptorPath: string, importRoots: string[]): string[] {
  const [, system = ''] = descriptorPath.split('/');
  const classPath = [...importRoots, `descriptor/${system}/_common`, 'descriptor'];
  return [...classPath, posix.dirname(descriptorPath), 'descriptor/_common'];
}

/** A path may lead anywhere in the repository, but neither into an import path nor out of one. */
export function placesIn(folders: string[], name: string, importRoots: string[]): string[] {
  return folders.flatMap((folder) => {
    const place = posix.join(folder, name);
    const [root = '', ...below] = folder.split('/');
    const stays = importRoots.includes(root)
      ? !posix.join(...below, name).startsWith('../')
      : !['..', ...importRoots].includes(place.split('/')[0] ?? '');
    return stays ? [place] : [];
  });
}

/** The one of `obstacles` that is the path itself or a folder above it. */
export function obstacleOn(path: string, obstacles: Set<string>): string | undefined {
  for (let part = path; part !== '.'; part = posix.dirname(part)) if (obstacles.has(part)) return part;
  return undefined;
}
