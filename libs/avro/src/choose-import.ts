import { posix } from 'node:path';
import type { SchemaFile } from './schema-file.js';

type LookUp = (path: string) => Promise<SchemaFile | undefined>;

export interface ImportPlaces {
  /** Where Avro's compiler looks first. */
  besideImporter: LookUp;
  /** Gives the first match in the folders that stand for the compiler's class path. */
  searched: LookUp;
}

const CLASS_PATH = /^classpath:\/*/;

/** The file that an import means or, where compilers might take different ones, the reason why it is unclear. */
export async function chooseImport(written: string, places: ImportPlaces): Promise<SchemaFile | string | undefined> {
  const path = written.replaceAll('\\', '/').replace(CLASS_PATH, '');
  if (posix.isAbsolute(path)) return `${written} is an absolute path. Write a relative one.`;
  // If the folder is a link, where this leads depends on the compiler.
  if (/(^|\/)\.\.(\/|$)/.test(path.replace(/^(\.{0,2}\/)+/, '')))
    return `${written} enters a folder and leaves it again. Write the direct path.`;
  const beside = CLASS_PATH.test(written) ? undefined : await places.besideImporter(path);
  // A path that climbs means one file only. From another folder it would lead to a namesake.
  return beside ?? (posix.normalize(path).startsWith('../') ? undefined : places.searched(path));
}
