export interface TreeFile {
  /** Stands for the content. */
  blob: string;
  size: number;
}

/** The files of a registry that descriptors and imports can name. */
export interface Tree {
  files: Map<string, TreeFile>;
  /** The paths of symbolic links and submodules. */
  links: Set<string>;
}

export interface Blobs {
  /** Whether reading it costs nothing. */
  has(file: TreeFile): boolean;
  read(file: TreeFile): Promise<Buffer>;
}

export const SCHEMA_FILE = /\.(avdl|avsc|avpr)$/i;
const REGULAR_FILE = /^100\d{3} blob ([\da-f]+) +(\d+)\t(.+)$/s;
const LINK = /^1[26]0000 [^\t]+\t(.+)$/s;

/** A repository may hold much else, which would only take up memory. */
export function isOfRegistry(path: string): boolean {
  return path.startsWith('descriptor/') || SCHEMA_FILE.test(path);
}

/** Reads the entries that `git ls-tree -r -l` prints. */
export function treeIn(entries: string[]): Tree {
  const files = new Map<string, TreeFile>();
  for (const entry of entries) {
    const [, blob = '', size, path = ''] = REGULAR_FILE.exec(entry) ?? [];
    if (isOfRegistry(path)) files.set(path, { blob, size: Number(size) });
  }
  return { files, links: new Set(entries.flatMap((entry) => LINK.exec(entry)?.[1] ?? [])) };
}

/** Cuts up what `git cat-file --batch` prints for these blobs. */
export function blobsIn(output: Buffer, blobs: string[]): Map<string, Buffer> {
  let offset = 0;
  return new Map(
    blobs.map((blob) => {
      const start = output.indexOf('\n', offset) + 1;
      const size = Number(output.toString('latin1', offset, start).split(' ')[2]);
      offset = start + size + 1;
      return [blob, Buffer.from(output.subarray(start, start + size))];
    }),
  );
}
