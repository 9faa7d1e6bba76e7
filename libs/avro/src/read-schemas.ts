import { link } from './linking/link.js';
import { loadFiles } from './linking/load-files.js';
import { DEFAULT_LIMITS, type ImportResolver, type SchemaFile, type SchemaLimits } from './schema-file.js';
import type { SchemaSet } from './schema.js';

/** Reads an .avdl, .avsc or .avpr file with all its imports. Every fault of the input is a `SchemaError`. */
export async function readSchemas(
  entry: SchemaFile,
  resolve: ImportResolver,
  limits: SchemaLimits = DEFAULT_LIMITS,
): Promise<SchemaSet> {
  const { entryTree, statements } = await loadFiles(entry, resolve, limits);
  return link(entryTree, statements);
}
