import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { EXIT, Failure } from '../failure.js';
import { output } from '../output.js';

const SOCKET = '.waypost-receiver.sock';

/** Holds a folder until the process ends, however it ends: the lock is a socket, and only its owner answers on it. */
export async function lockFolder(folder: string): Promise<void> {
  const probe = within(folder, () => connect(SOCKET));
  const held = await once(probe, 'connect').then(
    () => true,
    () => false,
  );
  probe.destroy();
  const inUse = new Failure(EXIT.local, 'FOLDER_IN_USE', `Another process receives into the folder of ${folder}.`);
  if (held) throw inUse;

  rmSync(join(folder, SOCKET), { force: true });
  const server = within(folder, () => createServer((socket) => socket.destroy()).listen(SOCKET)).unref();
  await once(server, 'listening').catch((error: unknown) => {
    if ((error as NodeJS.ErrnoException).code === 'EADDRINUSE') throw inUse;
    output.notice(`${folder} cannot be locked. Make sure that only one process receives there.`);
  });
}

/** The path of a socket is limited to about a hundred bytes, so it is given relative to its folder. */
function within<Result>(folder: string, action: () => Result): Result {
  const before = process.cwd();
  process.chdir(folder);
  try {
    return action();
  } finally {
    process.chdir(before);
  }
}
