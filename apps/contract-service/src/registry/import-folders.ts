import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { SchemaFile } from '@waypost/avro';
import { SettingsError } from '@waypost/settings';
import { IMPORT_PATHS } from './schema-lookup.js';

const SCHEMA_FILE = /\.(avdl|avsc|avpr)$/i;
const MAX_DEPTH = 10;

/** The schemas in `import-paths`, by their path within their folder. The first folder that has a path wins. */
export function readImportFolders(folders: string[]): Map<string, SchemaFile> {
  const files = new Map<string, SchemaFile>();
  for (const [index, folder] of folders.entries()) {
    try {
      for (const path of schemaFilesIn(folder, [])) {
        const place = `${IMPORT_PATHS}/${path}`;
        if (!files.has(place)) files.set(place, { path: place, content: readFileSync(join(folder, path)) });
      }
    } catch (error) {
      const reason = error instanceof Error ? error.message : '';
      throw new SettingsError(`svc.messagecontract.registry.import-paths[${index}] cannot be read: ${reason}`);
    }
  }
  return files;
}

/** Follows links and skips hidden names, which is how Kubernetes lays out a mounted ConfigMap. */
function schemaFilesIn(root: string, segments: string[]): string[] {
  if (segments.length > MAX_DEPTH) return [];
  return readdirSync(join(root, ...segments))
    .filter((name) => !name.startsWith('.'))
    .flatMap((name) => {
      if (statSync(join(root, ...segments, name)).isDirectory()) return schemaFilesIn(root, [...segments, name]);
      return SCHEMA_FILE.test(name) ? [[...segments, name].join('/')] : [];
    });
}
