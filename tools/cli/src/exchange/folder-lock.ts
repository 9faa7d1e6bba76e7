import type { FileHandle } from 'node:fs/promises';
import { join } from 'node:path';
import { EXIT, Failure } from '../failure.js';
import { output } from '../output.js';
import { openToChange } from './files.js';

/** A handle that nothing refers to is closed by the garbage collector, and its lock would end. */
const held = new Set<FileHandle>();

/** Holds a folder until the process ends, however it ends, by the operating system's lock on a file. */
export async function lockFolder(folder: string): Promise<void> {
  const file = await openToChange(join(folder, 'lock'));
  held.add(file);
  const locked = await import('fs-native-extensions')
    .then(({ tryLock }) => tryLock(file.fd))
    .catch(() => output.notice(`${folder} cannot be locked. Make sure that only one process sends or receives there.`));
  if (locked === false)
    throw new Failure(
      EXIT.local,
      'FOLDER_IN_USE',
      `Another process receives into, or sends from, the folder of ${folder}.`,
    );
}
