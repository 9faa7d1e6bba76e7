import { posix } from 'node:path';
import type { SchemaFile } from './schema-file.js';

type LookUp = (path: string) => Promise<SchemaFile | undefined>;

export interface ImportPlaces {
  /** Where Avro's own tools look first. */
  besideImporter: LookUp;
  /** Gives the first match in the folders that are searched. */
  searched: LookUp;
}

/** The file that an import means or, where a compiler might take another, the reason why it is unclear. */
export async function chooseImport(written: string, places: ImportPlaces): Promise<SchemaFile | string | undefined> {
  const path = written.replaceAll('\\', '/');
  if (posix.isAbsolute(path)) return `${written} is an absolute path. Write a relative one.`;
  // If the folder is a link, where this leads depends on the compiler.
  if (/(^|\/)\.\.(\/|$)/.test(path.replace(/^(\.{0,2}\/)+/, '')))
    return `${written} enters a folder and leaves it again. Write the direct path.`;
  const beside = await places.besideImporter(path);
  // A path that climbs means one file only. From another folder it would lead to a namesake.
  if (posix.normalize(path).startsWith('../')) return beside;
  const other = await places.searched(path);
  if (beside && other && Buffer.compare(beside.content, other.content) !== 0)
    return `${written} could mean ${beside.path} or ${other.path}, which differ.`;
  // Of two equal files, the one beside the importer counts, since its own imports may differ.
  return beside ?? other;
}
