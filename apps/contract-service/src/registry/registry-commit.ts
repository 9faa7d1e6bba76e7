import {
  DEFAULT_LIMITS,
  findMessageType,
  MessageTypeError,
  readSchemas,
  SchemaError,
  type Schema,
  type SchemaFile,
} from '@waypost/avro';
import { LRUCache } from 'lru-cache';
import type { BlobReader } from './blob-reader.js';
import { parseDescriptor, type Descriptor, type TypeVersion } from './descriptor.js';
import type { TreeFile } from './mirror.js';
import { RegistryFault } from './registry-faults.js';
import { placesFor } from './schema-lookup.js';
import { typeKeyOf } from './type-key.js';

const DESCRIPTOR_PATH = /^descriptor\/[^/]+\/(?:event|command)\/[^/]+\/([^/]+)\.json$/i;
/** A schema with all its imports may be this many times the limit of one file. */
const FILES_WORTH = 5;
/** Enough for git to read many blobs in one go, and few enough to bound the memory of parsing. */
export const SCHEMAS_AT_ONCE = 25;

export interface ReadingRules {
  maxFileBytes: number;
  maxDepth: number;
  importFiles: Map<string, SchemaFile>;
}

/** A commit fixes the content of every file, so what was read from it can be kept, faults included. */
const schemas = new LRUCache<string, { result: Schema | RegistryFault; bytes: number }>({
  maxSize: 16_000_000,
  sizeCalculation: ({ bytes }) => bytes + 500,
});

/** A registry as it is at one commit. */
export class RegistryCommit {
  private readonly descriptorPaths = new Map<string, string[]>();

  constructor(
    readonly hash: string,
    private readonly files: Map<string, TreeFile>,
    private readonly blobs: BlobReader,
    private readonly rules: ReadingRules,
  ) {
    for (const path of files.keys()) {
      const key = typeKeyOf(DESCRIPTOR_PATH.exec(path)?.[1] ?? '');
      if (key) this.descriptorPaths.set(key, [...(this.descriptorPaths.get(key) ?? []), path]);
    }
  }

  get fileCount(): number {
    return this.files.size;
  }

  /** Reads only the descriptors that are named like the type, so that a broken one affects no other. */
  async descriptor(name: string, system?: string): Promise<Descriptor> {
    const key = typeKeyOf(name);
    const named = await Promise.all((this.descriptorPaths.get(key) ?? []).map((path) => this.readDescriptor(path)));
    const ofSystem = (found: Descriptor): boolean =>
      system === undefined || found.system?.toLowerCase() === system.toLowerCase();
    const [only, other] = named.filter((found) => typeKeyOf(found.messageType) === key && ofSystem(found));
    const what = `${name}${system === undefined ? '' : ` of the system ${system}`}`;
    if (!only)
      throw new RegistryFault(
        'DESCRIPTOR_NOT_FOUND',
        `The registry has no descriptor for ${what} at commit ${this.hash}.`,
      );
    if (other) throw new RegistryFault('AMBIGUOUS_DESCRIPTOR', `Both ${only.path} and ${other.path} describe ${what}.`);
    return only;
  }

  async schemas(
    descriptor: Descriptor,
    versions: TypeVersion[],
  ): Promise<{ version: string; schema: Schema | RegistryFault }[]> {
    const read = [];
    for (let start = 0; start < versions.length; start += SCHEMAS_AT_ONCE) {
      const some = versions.slice(start, start + SCHEMAS_AT_ONCE);
      read.push(
        ...(await Promise.all(
          some.map(async (entry) => ({ version: entry.version, schema: await this.schema(descriptor, entry) })),
        )),
      );
    }
    return read;
  }

  /** The schema of a version, or why it cannot be read. An outage is thrown, since it says nothing about the schema. */
  async schema(descriptor: Descriptor, { version, valueSchema }: TypeVersion): Promise<Schema | RegistryFault> {
    const unreadable = (why: string): RegistryFault => {
      return new RegistryFault(
        'UNREADABLE_SCHEMA',
        `The schema of ${descriptor.messageType} ${version} cannot be read: ${why}`,
      );
    };
    if (!valueSchema) return unreadable(`${descriptor.path} names no valueSchema for it.`);
    const key = JSON.stringify([this.hash, descriptor.path, version, valueSchema]);
    const cached = schemas.get(key);
    if (cached) return cached.result;

    const read = new Map<string, number>();
    const result = await this.parse(descriptor, valueSchema, read).catch((error: unknown) => {
      if (error instanceof SchemaError || error instanceof MessageTypeError || error instanceof RegistryFault)
        return unreadable(error.message);
      throw error;
    });
    schemas.set(key, { result, bytes: totalOf(read) });
    return result;
  }

  private async parse(
    { path, messageType }: Descriptor,
    valueSchema: string,
    read: Map<string, number>,
  ): Promise<Schema> {
    const { maxFileBytes, maxDepth, importFiles } = this.rules;
    const find = async (name: string, importer?: SchemaFile): Promise<SchemaFile | undefined> => {
      const place = placesFor(name, path, importer?.path).find(
        (candidate) => this.files.has(candidate) || importFiles.has(candidate),
      );
      if (place === undefined) return undefined;
      const file = importFiles.get(place) ?? { path: place, content: await this.readFile(place, 'UNREADABLE_SCHEMA') };
      if (totalOf(read.set(place, file.content.length)) <= FILES_WORTH * maxFileBytes) return file;
      throw new RegistryFault(
        'UNREADABLE_SCHEMA',
        `with its imports it is over the limit of ${FILES_WORTH * maxFileBytes} bytes.`,
      );
    };
    const entry = await find(valueSchema);
    if (!entry)
      throw new RegistryFault(
        'UNREADABLE_SCHEMA',
        `${valueSchema} is not in the type's folder, a _common folder or the import paths.`,
      );
    return findMessageType(await readSchemas(entry, find, { ...DEFAULT_LIMITS, maxFileBytes, maxDepth }), messageType);
  }

  private async readDescriptor(path: string): Promise<Descriptor> {
    return parseDescriptor(path, await this.readFile(path, 'MALFORMED_DESCRIPTOR'));
  }

  private readFile(path: string, reason: RegistryFault['reason']): Promise<Buffer> {
    const file = this.files.get(path);
    if (file && file.size <= this.rules.maxFileBytes) return this.blobs.read(file);
    throw new RegistryFault(reason, `${path} is over the limit of ${this.rules.maxFileBytes} bytes.`);
  }
}

function totalOf(sizes: Map<string, number>): number {
  return [...sizes.values()].reduce((sum, size) => sum + size, 0);
}
