import { DEFAULT_LIMITS, findMessageType, readSchemas } from '../src/index.js';
import type { RecordSchema, Schema, SchemaFile, SchemaLimits, SchemaSet } from '../src/index.js';

/** The first file is the entry; imports name the others. */
export function readFiles(
  files: Record<string, string | Uint8Array>,
  limits: Partial<SchemaLimits> = {},
): Promise<SchemaSet> {
  const all = new Map<string, SchemaFile>(
    Object.entries(files).map(([path, content]) => [path, { path, content: Buffer.from(content) }]),
  );
  const [entry] = all.values();
  if (!entry) throw new Error('There is no entry file');
  return readSchemas(entry, async (path) => all.get(path), { ...DEFAULT_LIMITS, ...limits });
}

export async function idlRecord(idl: string, name = 'R'): Promise<RecordSchema> {
  return findMessageType(await readFiles({ 'a.avdl': idl }), name);
}

export async function jsonSchema(json: unknown): Promise<Schema> {
  const { main } = await readFiles({ 'a.avsc': JSON.stringify(json) });
  if (!main) throw new Error('An .avsc file has a main schema');
  return main;
}

export function repeat(count: number, piece: (index: number) => string, separator = '\n'): string {
  return Array.from({ length: count }, (_, index) => piece(index)).join(separator);
}
