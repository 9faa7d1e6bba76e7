import { posix } from 'node:path';
import { chooseImport, DEFAULT_LIMITS, readSchemas, type SchemaFile, type SchemaSet } from '@waypost/avro';
import type { Blobs, Tree } from './git-objects.js';
import { importedFile, refuseClimbOutOfLink, type ImportFolders } from './import-folders.js';
import { RegistryFault, type FaultReason } from './registry-fault.js';
import { obstacleOn, placesIn, searchedFolders } from './schema-lookup.js';

/** A schema with all its imports may be this many times the limit of one file. */
const FILES_WORTH = 5;

export interface ReadingRules {
  maxFileBytes: number;
  maxDepth: number;
  importFolders: ImportFolders;
}

export interface ReadSchemas {
  set: SchemaSet;
  /** The size of each file that was read, by its path. The entry file comes first. */
  sizes: Map<string, number>;
}

/** Reads a schema file of a registry, with all that it imports. */
export class SchemaReader {
  constructor(
    private readonly tree: Tree,
    private readonly blobs: Blobs,
    private readonly rules: ReadingRules,
  ) {}

  async read(name: string, descriptorPath: string): Promise<ReadSchemas> {
    const { maxFileBytes, maxDepth } = this.rules;
    const sizes = new Map<string, number>();
    let total = 0;
    const find = async (wanted: string, importer: string): Promise<SchemaFile | string | undefined> => {
      const file = await this.find(wanted, importer, descriptorPath);
      if (typeof file !== 'object' || sizes.has(file.path)) return file;
      sizes.set(file.path, file.content.length);
      total += file.content.length;
      const limit = FILES_WORTH * maxFileBytes;
      return total <= limit ? file : `with its imports it is over the limit of ${limit} bytes.`;
    };
    const entry =
      (await find(name, descriptorPath)) ??
      `${name} is not in the type's folder, a _common folder or the import-paths.`;
    if (typeof entry === 'string') throw new RegistryFault('UNREADABLE_SCHEMA', entry);
    const resolve = async (wanted: string, importer: SchemaFile): Promise<SchemaFile | string> =>
      (await find(wanted, importer.path)) ?? notFound(wanted);
    return { set: await readSchemas(entry, resolve, { ...DEFAULT_LIMITS, maxFileBytes, maxDepth }), sizes };
  }

  readFile(path: string, reason: FaultReason): Promise<Buffer> {
    const file = this.tree.files.get(path);
    if (file && file.size <= this.rules.maxFileBytes) return this.blobs.read(file);
    const message = `${path} is over the limit of ${this.rules.maxFileBytes} bytes.`;
    throw new RegistryFault(reason, message, { file: path, line: 1 });
  }

  /** A text says why it is unclear which file is meant. */
  private async find(name: string, importer: string, descriptorPath: string): Promise<SchemaFile | string | undefined> {
    const { importFolders } = this.rules;
    const { roots } = importFolders;
    const file = await chooseImport(name, {
      besideImporter: (path) => {
        const places = placesIn([posix.dirname(importer)], path, roots);
        refuseClimbOutOfLink(importFolders, importer, places);
        return this.firstOf(places);
      },
      searched: (path) => this.firstOf(placesIn(searchedFolders(descriptorPath, roots), path, roots)),
    });
    return typeof file === 'string' ? `the import ${file}` : file;
  }

  private async firstOf(places: string[]): Promise<SchemaFile | undefined> {
    const { importFolders } = this.rules;
    for (const path of places) {
      const isImported = importFolders.roots.some((root) => path.startsWith(`${root}/`));
      const file = isImported ? importedFile(importFolders, path) : await this.ownFile(path);
      if (file) return file;
    }
    return undefined;
  }

  private async ownFile(path: string): Promise<SchemaFile | undefined> {
    // A compiler would follow it, so a namesake further on must not be taken in its place.
    const link = obstacleOn(path, this.tree.links);
    if (link) throw new RegistryFault('UNREADABLE_SCHEMA', `${link} is a symbolic link or a submodule.`);
    return this.tree.files.has(path) ? { path, content: await this.readFile(path, 'UNREADABLE_SCHEMA') } : undefined;
  }
}

function notFound(name: string): string {
  return `cannot find the import ${JSON.stringify(name.slice(0, 200))} in the registry. Base types that come with a library belong in a folder that the setting import-paths, or the option --import-path, names.`;
}
