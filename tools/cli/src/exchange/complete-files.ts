import { lstatSync, readdirSync, realpathSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf } from './held-files.js';
import { openForWriting } from './open-files.js';

/** What editors, browsers, file managers and transfer programs leave in a folder, or call a file that is not whole yet. */
const NO_DOCUMENT = /^[.~]|~$|\.(tmp|temp|part|partial|filepart|crdownload|download|swp)$|^(thumbs\.db|desktop\.ini)$/i;

/** The subfolders of an outbox, to which its files move. Either may be a link to a folder elsewhere. */
export const PLACES = ['sent', 'failed'];

export interface Survey {
  /** Oldest first, each as it was seen. */
  complete: [name: string, seen: Stats][];
  /** The others, each with what keeps it back. */
  held: [name: string, reason: string][];
}

/** Nothing for a file that has gone. Windows refuses to tell of one that is deleted but still open somewhere. */
export function statOf(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch (error) {
    if (['EPERM', 'EBUSY'].includes(codeOf(error))) return undefined;
    throw error;
  }
}

/** Renaming a file leaves it the same. */
export function isUnchanged(before: Stats, now: Stats | undefined): boolean {
  return before.ino === now?.ino && before.size === now.size && before.mtimeMs === now.mtimeMs;
}

/** Looks at a folder twice. It compares no time with this machine's clock, since a file server has its own. */
export async function survey(folder: string, settleMs: number): Promise<Survey> {
  const found: Survey = { complete: [], held: [] };
  const files: Survey['complete'] = [];
  for (const name of readdirSync(folder).filter((each) => !NO_DOCUMENT.test(each) && !PLACES.includes(each))) {
    const seen = statOf(join(folder, name));
    if (seen?.isFile()) files.push([name, seen]);
    else if (seen?.isSymbolicLink()) found.held.push([name, 'it is a link']);
    else if (!seen && name.includes('\ufffd')) found.held.push([name, 'its name is not UTF-8']);
  }
  if (files.length === 0) return found;
  await sleep(settleMs);
  const open = openForWriting(realpathSync(folder));
  for (const [name, seen] of files.sort(([a, one], [b, other]) => one.mtimeMs - other.mtimeMs || (a < b ? -1 : 1))) {
    if (open.has(name) || !isUnchanged(seen, statOf(join(folder, name))))
      found.held.push([name, 'it is still being written']);
    else if (seen.size === 0) found.held.push([name, 'it is empty']);
    else found.complete.push([name, seen]);
  }
  return found;
}
