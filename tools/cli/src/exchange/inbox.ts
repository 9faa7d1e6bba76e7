import { existsSync } from 'node:fs';
import { mkdir, open, readdir, readFile, rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import { EXIT, Failure, usage } from '../failure.js';

const REMEMBERED_MS = 90 * 86_400_000;

const savedCursor = z.object({ source: z.string(), cursor: z.string(), file: z.string().optional() });

/**
 * A folder that gets each message once, even if the process is killed and files are taken away as they come.
 * A file is complete before the cursor passes it, and moves into the folder only after that, in one step. So a
 * complete file that the cursor names and that has not moved yet is the only thing left to finish at the next start.
 */
export class Inbox {
  cursor?: string;
  private readonly state: string;

  private constructor(
    private readonly folder: string,
    /** What the cursor belongs to. With another source or filter it would skip messages. */
    private readonly source: string,
    private readonly remembers: boolean,
  ) {
    this.state = join(folder, '.waypost');
  }

  /** With `remembers`, it can tell which messages it had before, for a source that may list one again. */
  static async open(folder: string, source: string, remembers: boolean): Promise<Inbox> {
    const inbox = new Inbox(folder, source, remembers);
    await mkdir(join(inbox.state, 'delivered'), { recursive: true });
    await inbox.lock();
    await inbox.resume();
    await inbox.forgetOld();
    return inbox;
  }

  partOf(name: string): string {
    return join(this.state, `${name}.part`);
  }

  had(name: string): boolean {
    return existsSync(join(this.state, 'delivered', name));
  }

  /** Moves the cursor on and, if a file is named, delivers its finished part. Returns the file's path. */
  async advance(cursor: string, file?: string): Promise<string | undefined> {
    const path = join(this.state, 'cursor.json');
    await writeFile(`${path}.new`, JSON.stringify({ source: this.source, cursor, file }), { flush: true });
    await moveDurably(`${path}.new`, path);
    this.cursor = cursor;
    return file === undefined ? undefined : this.deliver(file);
  }

  async close(): Promise<void> {
    await rm(join(this.state, 'lock'), { force: true });
  }

  private async deliver(name: string): Promise<string> {
    if (this.remembers) await writeFile(join(this.state, 'delivered', name), '');
    await moveDurably(this.partOf(name), join(this.folder, name));
    return join(this.folder, name);
  }

  private async resume(): Promise<void> {
    const path = join(this.state, 'cursor.json');
    if (!existsSync(path)) return;
    const saved = await readFile(path, 'utf8')
      .then((text) => savedCursor.parse(JSON.parse(text)))
      .catch(() => Promise.reject(usage(`${path} is damaged. Remove it to start from the oldest message.`)));
    if (saved.source !== this.source)
      throw usage(`${path} belongs to ${saved.source}. Use another folder for other messages.`);
    this.cursor = saved.cursor;
    if (saved.file && existsSync(this.partOf(saved.file))) await this.deliver(saved.file);
  }

  private async lock(): Promise<void> {
    const path = join(this.state, 'lock');
    const holder = Number(await readFile(path, 'utf8').catch(() => ''));
    const inUse = new Failure(
      EXIT.local,
      'FOLDER_IN_USE',
      `Another process receives into ${this.folder}. If none does, remove ${path}.`,
    );
    if (holder > 0 && holder !== process.pid && isRunning(holder)) throw inUse;
    await rm(path, { force: true });
    await writeFile(path, String(process.pid), { flag: 'wx' }).catch(() => Promise.reject(inUse));
  }

  private async forgetOld(): Promise<void> {
    for (const name of await readdir(join(this.state, 'delivered'))) {
      const path = join(this.state, 'delivered', name);
      if (Date.now() - (await stat(path)).mtimeMs > REMEMBERED_MS) await rm(path);
    }
  }
}

async function moveDurably(from: string, to: string): Promise<void> {
  await rename(from, to);
  const folder = await open(dirname(to));
  await folder.sync().finally(() => folder.close());
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}
