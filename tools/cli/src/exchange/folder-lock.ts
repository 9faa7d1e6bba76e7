import { openSync } from 'node:fs';
import { join } from 'node:path';
import { EXIT, Failure } from '../failure.js';
import { output } from '../output.js';

/** Holds a folder until the process ends, however it ends, by the operating system's lock on a file. */
export async function lockFolder(folder: string): Promise<void> {
  const file = openSync(join(folder, 'lock'), 'a');
  const locked = await import('fs-native-extensions')
    .then(({ tryLock }) => tryLock(file))
    .catch(() => output.notice(`${folder} cannot be locked. Make sure that only one process sends or receives there.`));
  if (locked === false)
    throw new Failure(
      EXIT.local,
      'FOLDER_IN_USE',
      `Another process receives into, or sends from, the folder of ${folder}.`,
    );
}
