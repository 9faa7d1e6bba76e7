import { existsSync } from 'node:fs';
import { mkdir, readdir, readFile, rename, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { usage } from '../failure.js';
import { parseJson } from '../http/request.js';
import { output } from '../output.js';
import { harmlessName, moveInto } from './file-names.js';
import { remove, replaceFile, syncFolder } from './files.js';
import { lockFolder } from './folder-lock.js';
import { onceFree } from './held-files.js';

const REMEMBERED_MS = 90 * 86_400_000;

const delivery = z.object({
  name: z.string(),
  /** The sender's name for it, if that is wanted. */
  keptName: z.string().optional(),
  sha256: z.string().optional(),
  message: z.looseObject({ messageId: z.string(), messageType: z.string() }),
});
type Delivery = z.output<typeof delivery>;

export interface Delivered {
  messageId: string;
  /** Unknown if an older version of the command delivered the file. */
  sha256?: string;
}

const savedCursor = z.object({ source: z.string(), cursor: z.string(), file: delivery.optional() });

/**
 * A folder that gets each message once, even if the process is killed and files are taken away as they come.
 * A file is complete before the cursor passes it, and moves into the folder only after that, in one step. So a
 * complete file that the cursor names and that has not moved yet is the only thing left to finish at the next start.
 */
export class Inbox {
  cursor?: string;
  /** The message that an earlier run delivered last, if the cursor is still on it. */
  lastDelivered?: Delivered;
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
    await lockFolder(inbox.state);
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

  async digestOf(name: string): Promise<string | undefined> {
    return (await onceFree(() => readFile(join(this.state, 'delivered', name), 'utf8'))) || undefined;
  }

  remember(name: string, sha256 = ''): Promise<void> {
    return onceFree(() => writeFile(join(this.state, 'delivered', name), sha256));
  }

  /** Once the source has nothing more to list, a download that an earlier run began cannot be finished. */
  async dropUnfinished(): Promise<void> {
    for (const part of (await readdir(this.state)).filter((name) => name.endsWith('.part'))) {
      output.notice(
        `${part.replace(/\..*/, '')} is passed over: its download broke off, and it has since expired or gone.`,
      );
      await remove(join(this.state, part));
    }
  }

  /** Moves the cursor on and, if a file is named, delivers and reports its finished part. */
  async advance(cursor: string, file?: Delivery): Promise<void> {
    await replaceFile(join(this.state, 'cursor.json'), JSON.stringify({ source: this.source, cursor, file }));
    await syncFolder(this.state);
    this.cursor = cursor;
    if (file) await this.deliver(file);
  }

  private async deliver({ name, keptName, sha256, message }: Delivery): Promise<void> {
    if (this.remembers) await this.remember(name, sha256);
    const part = this.partOf(name);
    // A name that this file system refuses must not hold up the messages after it.
    const kept =
      keptName &&
      (await moveInto(this.folder, part, harmlessName(keptName), message.messageId).catch(() =>
        output.notice(`${name} cannot have its sender's name here.`),
      ));
    const file = kept || join(this.folder, name);
    if (!kept) await onceFree(() => rename(part, file));
    output.result({ file, ...message }, `${file}  ${message.messageType}`);
    await syncFolder(this.folder);
  }

  private async resume(): Promise<void> {
    const path = join(this.state, 'cursor.json');
    if (!existsSync(path)) return;
    const saved = parseJson(await onceFree(() => readFile(path, 'utf8')), savedCursor);
    if (!saved) throw usage(`${path} is damaged. Remove it to start from the oldest message.`);
    if (saved.source !== this.source)
      throw usage(`${path} belongs to ${saved.source}. Use another folder for other messages.`);
    this.cursor = saved.cursor;
    this.lastDelivered = saved.file && { messageId: saved.file.message.messageId, sha256: saved.file.sha256 };
    if (saved.file && existsSync(this.partOf(saved.file.name))) await this.deliver(saved.file);
  }

  private async forgetOld(): Promise<void> {
    for (const name of await readdir(join(this.state, 'delivered'))) {
      const path = join(this.state, 'delivered', name);
      if (Date.now() - (await stat(path)).mtimeMs > REMEMBERED_MS) await remove(path);
    }
  }
}
