import { spawnSync } from 'node:child_process';
import { lstatSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { blobsIn, isOfRegistry, RegistryCommit, treeIn, type ReadingRules, type Tree } from '@waypost/registry';
import { usage } from '../failure.js';

const MAX_GIT_OUTPUT_BYTES = 1_000_000_000;

function git(folder: string, args: string[], input?: string): Buffer {
  const { status, stdout, stderr, error } = spawnSync('git', ['-C', folder, ...args], {
    input,
    maxBuffer: MAX_GIT_OUTPUT_BYTES,
  });
  if (status === 0) return stdout;
  throw usage(`git cannot read ${folder}: ${status === null ? (error?.message ?? '') : String(stderr).trim()}`);
}

/** The folder as it is at a commit. */
export function atRevision(folder: string, revision: string, rules: ReadingRules): RegistryCommit {
  const found = String(git(folder, ['cat-file', '--batch-check'], `${revision}^{commit}\n`));
  const [, hash] = /^([\da-f]+) commit \d+\n$/.exec(found) ?? [];
  if (!hash) throw usage(`${folder} has no commit ${revision}. In a shallow clone, fetch it first.`);
  const tree = treeIn(String(git(folder, ['ls-tree', '-r', '-l', '-z', hash])).split('\0'));
  const wanted = [...tree.files.values()].filter(({ size }) => size <= rules.maxFileBytes).map(({ blob }) => blob);
  const contents = blobsIn(git(folder, ['cat-file', '--batch'], wanted.map((blob) => `${blob}\n`).join('')), wanted);
  const read = ({ blob }: { blob: string }): Promise<Buffer> => {
    const content = contents.get(blob);
    return content ? Promise.resolve(content) : Promise.reject(new Error(`The blob ${blob} was not read.`));
  };
  return new RegistryCommit(hash, tree, { has: () => true, read }, rules);
}

/** The folder as it would be committed: with new files, and without those that git ignores. */
export function workingTree(folder: string, rules: ReadingRules): RegistryCommit {
  const tree: Tree = { files: new Map(), links: new Set() };
  for (const path of String(git(folder, ['ls-files', '-z', '--cached', '--others', '--exclude-standard'])).split(
    '\0',
  )) {
    const stats = path ? lstatSync(join(folder, path), { throwIfNoEntry: false }) : undefined;
    if (stats && !stats.isFile()) tree.links.add(path.replace(/\/$/, ''));
    else if (stats && isOfRegistry(path)) tree.files.set(path, { blob: path, size: stats.size });
  }
  const blobs = { has: () => true, read: ({ blob }: { blob: string }) => readFile(join(folder, blob)) };
  return new RegistryCommit('working tree', tree, blobs, rules);
}
