export interface SchemaFile {
  /** Identifies the file, and names it in errors; its extension (any case) gives the format. */
  path: string;
  content: Uint8Array;
}

/** Finds an import, given as written; a text says why it gives none. What it throws passes through unchanged. */
export type ImportResolver = (importPath: string, importer: SchemaFile) => Promise<SchemaFile | string | undefined>;

export interface SchemaLimits {
  maxFileBytes: number;
  /** Levels of brackets in one file. Values above 1,000 count as 1,000. */
  maxDepth: number;
  /** The entry file and all that it imports. */
  maxFiles: number;
}

export const DEFAULT_LIMITS: SchemaLimits = { maxFileBytes: 1_000_000, maxDepth: 500, maxFiles: 1000 };
