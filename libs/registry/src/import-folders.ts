import { readdirSync, readFileSync, readlinkSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { SchemaFile } from '@waypost/avro';
import { SettingsError } from '@waypost/settings';
import { SCHEMA_FILE } from './git-objects.js';
import { RegistryFault } from './registry-fault.js';
import { obstacleOn } from './schema-lookup.js';

const MAX_DEPTH = 10;

/** What is in `import-paths`. Every path starts with the root of its folder, so that namesakes stay apart. */
export interface ImportFolders {
  roots: string[];
  files: Map<string, SchemaFile>;
  /** Hidden names, and folders that lie too deep. Nothing at or below them was read. */
  skipped: Set<string>;
  otherFiles: Set<string>;
  linkedFolders: Set<string>;
}

/** A folder that cannot be read is reported under the name that `nameOf` gives it. */
export function readImportFolders(folders: string[], nameOf: (index: number) => string): ImportFolders {
  const found: ImportFolders = {
    roots: [],
    files: new Map(),
    skipped: new Set(),
    otherFiles: new Set(),
    linkedFolders: new Set(),
  };
  for (const [index, folder] of folders.entries()) {
    const root = `import-paths[${index}]`;
    found.roots.push(root);
    try {
      readFolder(folder, root, 0, found);
    } catch (error) {
      const reason = error instanceof Error ? error.message : '';
      throw new SettingsError(`${nameOf(index)} cannot be read: ${reason}`);
    }
  }
  return found;
}

/** Follows links and skips hidden names, which is how Kubernetes lays out a mounted ConfigMap. */
function readFolder(folder: string, place: string, depth: number, found: ImportFolders): void {
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    const [onDisk, path] = [join(folder, entry.name), `${place}/${entry.name}`];
    if (entry.name.startsWith('.') || depth > MAX_DEPTH) found.skipped.add(path);
    else if (statSync(onDisk).isDirectory()) {
      // A ConfigMap's links keep every file in its place among the others.
      if (entry.isSymbolicLink() && readlinkSync(onDisk) !== `..data/${entry.name}`) found.linkedFolders.add(path);
      readFolder(onDisk, path, depth + 1, found);
    } else if (SCHEMA_FILE.test(entry.name)) found.files.set(path, { path, content: readFileSync(onDisk) });
    else found.otherFiles.add(path);
  }
}

/** The file at a place, if it is in an import path. One that is there but unread must not give way to a namesake. */
export function importedFile(folders: ImportFolders, path: string): SchemaFile | undefined {
  const unread = folders.otherFiles.has(path) ? path : obstacleOn(path, folders.skipped);
  if (!unread) return folders.files.get(path);
  throw new RegistryFault('UNREADABLE_SCHEMA', `${unread} is not read, as it is hidden, too deep or no schema file.`);
}

/** Compilers disagree on what lies above a linked folder: the link's parent, or its target's. */
export function refuseClimbOutOfLink(folders: ImportFolders, importer: string, places: string[]): void {
  const link = obstacleOn(importer, folders.linkedFolders);
  if (link && places.some((path) => !path.startsWith(`${link}/`)))
    throw new RegistryFault('UNREADABLE_SCHEMA', `an import climbs out of ${link}, which is a symbolic link.`);
}
