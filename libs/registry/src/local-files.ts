import { readFile, realpath } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { chooseImport, type ImportResolver, type SchemaFile } from '@waypost/avro';

/** From a type's folder: the system's `_common`, `descriptor`, the folder itself, and the registry's `_common`. */
const REGISTRY_FOLDERS = ['../../_common', '../../..', '.', '../../../_common'];

class UnclearImport extends Error {}

export function fileAt(path: string): Promise<SchemaFile | undefined> {
  return readFile(path).then(
    (content) => ({ path, content }),
    () => undefined,
  );
}

/** Looks for imports on disk, in the same places and order as in a registry. `option` is what names `importPaths`. */
export function importsOf(entry: string, importPaths: string[], option: string): ImportResolver {
  const searched = async (wanted: string): Promise<SchemaFile | undefined> => {
    const places = [
      ...importPaths.map((folder) => [folder, wanted] as const),
      ...REGISTRY_FOLDERS.map((place) => [dirname(entry), join(place, wanted)] as const),
    ];
    for (const [folder, path] of places) {
      const file = await fileFrom(folder, path);
      if (file) return file;
    }
    return undefined;
  };
  return async (name, importer) => {
    const besideImporter = (wanted: string): Promise<SchemaFile | undefined> =>
      fileFrom(dirname(importer.path), wanted);
    const file = await chooseImport(name, { besideImporter, searched }).catch((error: unknown) => {
      if (error instanceof UnclearImport) return error.message;
      throw error;
    });
    if (typeof file === 'string') return `the import ${file}`;
    return file ?? `cannot find the import ${JSON.stringify(name)}. Name the folder of base types with ${option}.`;
  };
}

/** Above a linked folder lies the link's parent or its target's, and compilers disagree on which. */
async function fileFrom(folder: string, path: string): Promise<SchemaFile | undefined> {
  const target = await realpath(folder).catch(() => folder);
  const [written, linked] = [join(folder, path), join(target, path)];
  const file = await fileAt(written);
  if (!file) return fileAt(linked);
  const isSameFile = (await realpath(written)) === (await realpath(linked).catch(() => undefined));
  if (!isSameFile && (await fileAt(linked)))
    throw new UnclearImport(`${path} could mean ${written} or ${linked}, since it climbs out of a link.`);
  return file;
}
