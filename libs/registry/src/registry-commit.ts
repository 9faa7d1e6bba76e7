import { posix } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { findKeyType, findMessageType, MessageTypeError, SchemaError, type Schema } from '@waypost/avro';
import { LRUCache } from 'lru-cache';
import { parseDescriptor, type Descriptor, type TypeVersion } from './descriptor.js';
import { SCHEMA_FILE, type Blobs, type Tree } from './git-objects.js';
import type { MessageSchema } from './message-schema.js';
import { RegistryFault, type Place } from './registry-fault.js';
import { SchemaReader, type ReadingRules } from './schema-reader.js';
import { typeKeyOf } from './type-key.js';

const DESCRIPTOR_PATH = /^descriptor\/[^/]+\/(?:event|command)\/[^/]+\/([^/]+)\.json$/i;
/** How many files git reads in one go. */
export const SCHEMAS_AT_ONCE = 25;

type Part = 'valueSchema' | 'keySchema';
type Parsed = { schema: Schema; sizes: Map<string, number> } | { why: string; at?: Place };

/** A commit fixes the content of every file, so what was read from it can be kept, faults included. */
const parsed = new LRUCache<string, Promise<Parsed>>({ maxSize: 4_000_000 });
const ENTRY_SIZE = 500;

export interface ReadVersion {
  version: string;
  schema: MessageSchema | RegistryFault;
}

/** A registry as it is at one commit. */
export class RegistryCommit {
  private readonly pathsByTypeKey = new Map<string, string[]>();
  private readonly reader: SchemaReader;

  constructor(
    readonly hash: string,
    private readonly tree: Tree,
    private readonly blobs: Blobs,
    private readonly rules: ReadingRules,
  ) {
    this.reader = new SchemaReader(tree, blobs, rules);
    for (const path of tree.files.keys()) {
      const key = typeKeyOf(DESCRIPTOR_PATH.exec(path)?.[1] ?? '');
      if (key) this.pathsByTypeKey.set(key, [...(this.pathsByTypeKey.get(key) ?? []), path]);
    }
  }

  get fileCount(): number {
    return this.tree.files.size;
  }

  get descriptorPaths(): string[] {
    return [...this.pathsByTypeKey.values()].flat();
  }

  /** Below `descriptor`, since the rest of a repository may have schemas for other ends. */
  get schemaPaths(): string[] {
    return [...this.tree.files.keys()].filter((path) => path.startsWith('descriptor/') && SCHEMA_FILE.test(path));
  }

  async descriptorAt(path: string): Promise<Descriptor> {
    return parseDescriptor(path, await this.contentOf(path));
  }

  async contentOf(descriptorPath: string): Promise<Buffer> {
    return this.reader.readFile(descriptorPath, 'MALFORMED_DESCRIPTOR');
  }

  /** Of several that are named alike, it takes the one of this system, or else the one spelt exactly so. */
  async descriptor(name: string, system?: string): Promise<Descriptor> {
    const named = await this.descriptorsNamedLike(name, system);
    const fitting = named.filter(
      (found) => typeKeyOf(found.messageType) === typeKeyOf(name) && isWanted(found.system, system),
    );
    const exact = fitting.filter(({ messageType }) => messageType === name);
    const [only, other] = exact.length > 0 ? exact : fitting;
    const what = `${name}${system === undefined ? '' : ` of the system ${system}`}`;
    if (other)
      throw new RegistryFault('AMBIGUOUS_DESCRIPTOR', `Both ${only?.path ?? ''} and ${other.path} describe ${what}.`);
    if (only) return only;
    const near = named.map(
      (found) => ` ${found.path} describes ${found.messageType} of the system ${found.system ?? '(none)'}.`,
    );
    throw new RegistryFault(
      'DESCRIPTOR_NOT_FOUND',
      `The registry has no descriptor for ${what} at commit ${this.hash}.${near.join('')}`,
    );
  }

  /** The names of the other types that have the same letters and digits. */
  async namesakesOf({ messageType, system = '' }: Descriptor): Promise<string[]> {
    if (this.pathsByTypeKey.get(typeKeyOf(messageType))?.length === 1) return [];
    const names = (await this.descriptorsNamedLike(messageType, system)).map((other) => other.messageType);
    return names.filter((name) => name !== messageType);
  }

  /** One at a time, so that the caller can drop each before the next is parsed, and other requests get their turn. */
  async *schemas(descriptor: Descriptor, versions: TypeVersion[]): AsyncGenerator<ReadVersion> {
    for (const [index, entry] of versions.entries()) {
      const known = parsed.has(this.cacheKeyOf(descriptor, entry, 'valueSchema'));
      if (!known)
        await Promise.all([this.prefetch(descriptor, versions.slice(index, index + SCHEMAS_AT_ONCE)), nextTurn()]);
      yield { version: entry.version, schema: await this.schema(descriptor, entry) };
    }
  }

  /** The schema of a version, or why it cannot be read. An outage is thrown, since it says nothing about the schema. */
  async schema(descriptor: Descriptor, entry: TypeVersion): Promise<MessageSchema | RegistryFault> {
    const unreadable = (what: string, { why, at }: { why: string; at?: Place }): RegistryFault => {
      const message = `The ${what} of ${descriptor.messageType} ${entry.version} cannot be read: ${why}`;
      return new RegistryFault('UNREADABLE_SCHEMA', message, at);
    };
    const value = await this.parsed(descriptor, entry, 'valueSchema');
    if ('why' in value) return unreadable('schema', value);
    if (entry.keySchema === undefined) return { value: value.schema };
    const key = await this.parsed(descriptor, entry, 'keySchema');
    return 'why' in key ? unreadable('key schema', key) : { value: value.schema, key: key.schema };
  }

  /** The registry's files that a version is made of, with their content. */
  async filesOf(descriptor: Descriptor, entry: TypeVersion): Promise<Map<string, Buffer>> {
    const files = new Map<string, Buffer>();
    for (const part of ['valueSchema', 'keySchema'] as const) {
      const result = await this.parsed(descriptor, entry, part);
      for (const path of 'sizes' in result ? result.sizes.keys() : []) {
        if (this.tree.files.has(path)) files.set(path, await this.reader.readFile(path, 'UNREADABLE_SCHEMA'));
      }
    }
    return files;
  }

  /** Reads only the descriptors that are named like the type, so that a broken one affects no other. */
  private async descriptorsNamedLike(name: string, system?: string): Promise<Descriptor[]> {
    const paths = this.pathsByTypeKey.get(typeKeyOf(name)) ?? [];
    const read = (path: string): Promise<Descriptor[]> =>
      this.descriptorAt(path).then(
        (found) => [found],
        (error: unknown) => {
          if (error instanceof RegistryFault && !isWanted(path.split('/')[1], system)) return [];
          throw error;
        },
      );
    return (await Promise.all(paths.map(read))).flat();
  }

  private cacheKeyOf({ path }: Descriptor, entry: TypeVersion, part: Part): string {
    return `${this.hash}\0${path}\0${part}\0${entry[part] ?? ''}`;
  }

  private async prefetch({ path }: Descriptor, versions: TypeVersion[]): Promise<void> {
    const names = versions.flatMap(({ valueSchema = '', keySchema = '' }) => [valueSchema, keySchema]);
    const files = names.flatMap((name) => this.tree.files.get(posix.join(posix.dirname(path), name)) ?? []);
    const wanted = files.filter(({ size }) => size <= this.rules.maxFileBytes);
    // If the first file is cached, the call that fetched it has fetched the next ones too.
    if (wanted[0] && !this.blobs.has(wanted[0])) await Promise.all(wanted.map((file) => this.blobs.read(file)));
  }

  private parsed(descriptor: Descriptor, entry: TypeVersion, part: Part): Promise<Parsed> {
    const key = this.cacheKeyOf(descriptor, entry, part);
    const known = parsed.get(key);
    if (known) return known;
    const parsing = this.parse(descriptor, entry[part], part);
    parsed.set(key, parsing, { size: ENTRY_SIZE });
    parsing.then(
      (result) => {
        const sizes = 'sizes' in result ? [...result.sizes.values()] : [];
        parsed.set(key, Promise.resolve(result), { size: sizes.reduce((sum, size) => sum + size, ENTRY_SIZE) });
      },
      () => parsed.delete(key),
    );
    return parsing;
  }

  private async parse({ path, messageType }: Descriptor, name: string | undefined, part: Part): Promise<Parsed> {
    if (!name) return { why: `it has no ${part}.` };
    let entryFile = path;
    try {
      const { set, sizes } = await this.reader.read(name, path);
      [entryFile = path] = sizes.keys();
      return { schema: part === 'keySchema' ? findKeyType(set) : findMessageType(set, messageType), sizes };
    } catch (error) {
      if (error instanceof SchemaError) return { why: error.message, at: { file: error.file, line: error.line } };
      if (error instanceof MessageTypeError) return { why: error.message, at: { file: entryFile, line: 1 } };
      if (error instanceof RegistryFault) return { why: error.message, at: error.at };
      throw error;
    }
  }
}

function isWanted(system: string | undefined, wanted?: string): boolean {
  return wanted === undefined || system?.toLowerCase() === wanted.toLowerCase();
}
