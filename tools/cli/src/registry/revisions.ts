import { lstatSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { blobsIn, isOfRegistry, RegistryCommit, treeIn, type ReadingRules, type Tree } from '@waypost/registry';
import { usage } from '../failure.js';
import { output } from '../output.js';
import type { Checkout } from './checkout.js';

const IN_A_REGISTRY = /^(|.*?\/)descriptor\/[^/]+\/(?:event|command)\/[^/]+\/[^/]+\.json$/is;
/** A tag, the mode, the blob and the stage. An untracked file has only its tag. */
const LISTED = /^(.) (?:(\d{6}) ([\da-f]+) \d\t)?(.*?)\/?$/s;
const LINK_MODES = ['120000', '160000'];

/** The registry as it is at a commit. If its folder has been renamed or moved since, that is followed. */
export function atRevision(checkout: Checkout, revision: string, rules: ReadingRules): RegistryCommit {
  const found = String(checkout.git(['cat-file', '--batch-check'], `${revision}^{commit}\n`));
  const [, hash] = /^([\da-f]+) commit \d+\n$/.exec(found) ?? [];
  if (!hash) throw usage(`${checkout.root} has no commit ${revision}. In a shallow clone, fetch it first.`);
  const prefix = earlierPrefixOf(checkout, hash);
  const entries = prefix === undefined ? [] : checkout.entries(['ls-tree', '-r', '-l', '-z', `${hash}:${prefix}`], '');
  // git lists a blob that it lacks with this in place of its size.
  if (entries.some((entry) => /^[^\t]+ BAD\t/.test(entry)))
    throw usage(`${checkout.root} lacks files of ${revision}. Fetch them, or clone again.`);
  const tree = treeIn(entries);
  const wanted = [...tree.files.values()].filter(({ size }) => size <= rules.maxFileBytes).map(({ blob }) => blob);
  const contents = blobsOf(checkout, wanted);
  const read = ({ blob }: { blob: string }): Promise<Buffer> => {
    const content = contents.get(blob);
    return content ? Promise.resolve(content) : Promise.reject(new Error(`The blob ${blob} was not read.`));
  };
  return new RegistryCommit(hash, tree, { has: () => true, read }, rules);
}

/** The folder as it would be committed: with new files, and without those that git ignores. */
export function workingTree(checkout: Checkout, rules: ReadingRules): RegistryCommit {
  const tree: Tree = { files: new Map(), links: new Set() };
  const listed = filesBelow(checkout, checkout.prefix).map((file) => {
    return { ...file, path: file.path.slice(checkout.prefix.length) };
  });
  const files = listed.filter(({ isLink, path }) => !isLink && isOfRegistry(path));
  const sparse = blobsOf(
    checkout,
    files.flatMap(({ blob }) => blob ?? []),
  );
  for (const { path } of listed.filter(({ isLink }) => isLink)) tree.links.add(path);
  for (const { path, blob, size } of files)
    tree.files.set(path, { blob: blob ?? path, size: size ?? sparse.get(blob ?? '')?.length ?? 0 });
  const read = async ({ blob }: { blob: string }): Promise<Buffer> =>
    sparse.get(blob) ?? readFile(join(checkout.root, checkout.prefix, blob));
  return new RegistryCommit('working tree', tree, { has: () => true, read }, rules);
}

interface ListedFile {
  /** From the repository's root. */
  path: string;
  isLink: boolean;
  size?: number;
  /** Only for a file that a sparse checkout leaves out, and that would be committed all the same. */
  blob?: string;
}

function filesBelow(checkout: Checkout, prefix: string): ListedFile[] {
  const entries = checkout.entries(['ls-files', '-z', '-t', '--stage', '--others', '--exclude-standard'], prefix);
  return entries.flatMap((entry): ListedFile | [] => {
    const [, tag, mode = '', blob, path = ''] = LISTED.exec(entry) ?? [];
    const stats = lstatSync(join(checkout.root, path), { throwIfNoEntry: false });
    // Where the file system has no links, git checks one out as a file.
    const isLink = LINK_MODES.includes(mode);
    if (stats) return { path, isLink: isLink || !stats.isFile(), size: stats.size };
    return tag === 'S' ? { path, isLink, blob } : [];
  });
}

/** Where the commit has this registry: in the same folder, or in the one that has lost its registry since. */
function earlierPrefixOf(checkout: Checkout, hash: string): string | undefined {
  const registriesIn = (paths: string[]): string[] => [
    ...new Set(paths.flatMap((path) => IN_A_REGISTRY.exec(path)?.[1] ?? [])),
  ];
  const before = registriesIn(checkout.entries(['ls-tree', '-r', '--name-only', '-z', hash], ''));
  if (before.includes(checkout.prefix)) return checkout.prefix;
  const now = registriesIn(filesBelow(checkout, '').map(({ path }) => path));
  const [gone, ...more] = before.filter((prefix) => !now.includes(prefix));
  if (more.length > 0)
    throw usage(`It is unclear which registry this was before: ${[gone, ...more].join(' or ')}. Move one at a time.`);
  if (gone !== undefined) output.notice(`The registry is compared with its earlier folder, ${gone || './'}.`);
  return gone;
}

function blobsOf(checkout: Checkout, blobs: string[]): Map<string, Buffer> {
  return blobsIn(checkout.git(['cat-file', '--batch'], blobs.map((blob) => `${blob}\n`).join('')), blobs);
}
