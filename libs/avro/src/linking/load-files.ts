import type { ImportResolver, SchemaFile, SchemaLimits } from '../schema-file.js';
import { formatOf, parseFile } from '../syntax/parse-file.js';
import { fail, quote } from '../syntax/position.js';
import type { Import, Statement, SyntaxTree } from '../syntax/syntax-tree.js';

export interface LoadedFiles {
  readonly entryTree: SyntaxTree;
  /** Of all files, with each import replaced by what it brings in. */
  readonly statements: readonly Statement[];
}

interface OpenFile {
  readonly file: SchemaFile;
  readonly remaining: Iterator<Statement | Import, undefined>;
  readonly importedPaths: Set<string>;
}

/** Each file is read once, which makes repeated and cyclic imports harmless, as they are in Apache Avro. */
export async function loadFiles(
  entry: SchemaFile,
  resolve: ImportResolver,
  limits: SchemaLimits,
): Promise<LoadedFiles> {
  const entryTree = parseFile(entry, formatOf(entry), limits);
  const statements: Statement[] = [];
  const loadedPaths = new Set([entry.path]);
  const stack = [open(entry, entryTree)];
  for (let current = stack.at(-1); current; current = stack.at(-1)) {
    const statement = current.remaining.next().value;
    if (!statement) {
      stack.pop();
    } else if (statement.kind !== 'import') {
      statements.push(statement);
    } else if (!current.importedPaths.has(statement.path)) {
      current.importedPaths.add(statement.path);
      const file = await resolve(statement.path, current.file);
      if (!file) fail(statement.at, `cannot find the import ${quote(statement.path)}`);
      if (typeof file === 'string') fail(statement.at, file);
      if (loadedPaths.has(file.path)) continue;
      if (loadedPaths.add(file.path).size > limits.maxFiles) {
        fail(statement.at, `this import exceeds the limit of ${limits.maxFiles} files`);
      }
      stack.push(open(file, parseFile(file, statement.format, limits)));
    }
  }
  return { entryTree, statements };
}

function open(file: SchemaFile, tree: SyntaxTree): OpenFile {
  return { file, remaining: tree.statements.values(), importedPaths: new Set() };
}
