import { createHash } from 'node:crypto';
import { mkdir, readdir, readFile, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import { parseJson } from '../http/request.js';
import { remove, replaceFile } from './files.js';
import { codeOf, onceFree } from './held-files.js';

/** The exchange keeps an unfinished upload for as long. */
const KEPT_MS = 86_400_000;

const note = z.object({
  messageId: z.guid(),
  /** The last part of the upload's address. */
  uploadId: z.string().min(1),
  /** The process that made up the message's id, if the user gave none. */
  namedBy: z.int().positive().optional(),
});
export type Note = z.output<typeof note>;

/** Where an upload can be resumed, in a file that outlives the process. Without that file the upload just starts over. */
export class UnfinishedUpload {
  private readonly name: string;

  /** `identity` is all that is said about the message except its id, so that only the same message is resumed. */
  constructor(
    identity: object,
    private readonly folder = process.env.WAYPOST_STATE_DIR,
  ) {
    this.name = `${createHash('sha256').update(JSON.stringify(identity)).digest('hex')}.json`;
  }

  private get path(): string {
    return join(this.folder || join(homedir(), '.cache', 'waypost'), 'uploads', this.name);
  }

  async read(): Promise<Note | undefined> {
    try {
      return (await isOld(this.path)) ? undefined : parseJson(await onceFree(() => readFile(this.path, 'utf8')), note);
    } catch {
      return undefined;
    }
  }

  async write(content: Note): Promise<void> {
    const folder = dirname(this.path);
    await mkdir(folder, { recursive: true, mode: 0o700 });
    await replaceFile(this.path, JSON.stringify(content));
    for (const name of (await readdir(folder)).filter((each) => /^[\da-f]{64}\.json/.test(each)))
      if (await isOld(join(folder, name))) await remove(join(folder, name));
  }

  async forget(messageId: string): Promise<void> {
    if ((await this.read())?.messageId === messageId) await remove(this.path);
  }
}

/** Whether a run without an id of its own may take over this one. While that process lives, there are two messages. */
export function isAbandoned({ namedBy }: Note): boolean {
  if (namedBy === undefined) return false;
  try {
    // In a container, every run has the same process id.
    return namedBy === process.pid || !process.kill(namedBy, 0);
  } catch (error) {
    return codeOf(error) === 'ESRCH';
  }
}

const isOld = (path: string): Promise<boolean> =>
  stat(path).then(
    ({ mtimeMs }) => Date.now() - mtimeMs > KEPT_MS,
    () => false,
  );
