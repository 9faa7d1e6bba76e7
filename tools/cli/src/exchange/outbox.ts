import { randomUUID } from 'node:crypto';
import { appendFile, mkdir, readdir, rename, rmdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { freePath } from './file-names.js';
import { syncFolder } from './files.js';
import { lockFolder } from './folder-lock.js';

/** A file that has its message id for good. */
export interface Claimed {
  messageId: string;
  name: string;
  path: string;
}

/**
 * A folder whose files each become one message, even if the process is killed. Before its first byte is sent, a file
 * moves into a folder that is named after its id. That is one step, so there is never a file without the id that it
 * was sent under, and a new file of the same name is not mistaken for it.
 */
export class Outbox {
  readonly sending: string;

  private constructor(private readonly folder: string) {
    this.sending = join(folder, '.waypost', 'sending');
  }

  static async open(folder: string): Promise<Outbox> {
    const outbox = new Outbox(folder);
    await mkdir(outbox.sending, { recursive: true });
    await syncFolder(dirname(outbox.sending));
    await lockFolder(dirname(outbox.sending));
    return outbox;
  }

  /** What an earlier run claimed and did not finish. */
  async unfinished(): Promise<Claimed[]> {
    const claimed: Claimed[] = [];
    const visibleIn = async (folder: string): Promise<string[]> =>
      (await readdir(folder)).filter((name) => !name.startsWith('.'));
    for (const messageId of await visibleIn(this.sending)) {
      const [name] = await visibleIn(join(this.sending, messageId));
      if (name === undefined) await this.forget(messageId);
      else claimed.push({ messageId, name, path: join(this.sending, messageId, name) });
    }
    return claimed;
  }

  async claim(name: string): Promise<Claimed> {
    const messageId = randomUUID();
    const path = join(this.sending, messageId, name);
    await mkdir(dirname(path));
    await syncFolder(this.sending);
    await rename(join(this.folder, name), path);
    await Promise.all([syncFolder(dirname(path)), syncFolder(this.folder)]);
    return { messageId, name, path };
  }

  /** The reasons are in a hidden file, so that they stay behind when the failed files are moved back. */
  async fail(file: Claimed, reason: object): Promise<string> {
    await mkdir(join(this.folder, 'failed'), { recursive: true });
    const line = JSON.stringify({ at: new Date(), name: file.name, messageId: file.messageId, ...reason });
    await appendFile(join(this.folder, 'failed', '.reasons.jsonl'), `${line}\n`);
    return this.moveTo('failed', file);
  }

  async moveTo(place: 'sent' | 'failed', { messageId, name, path }: Claimed): Promise<string> {
    await mkdir(join(this.folder, place), { recursive: true });
    const target = freePath(join(this.folder, place), name, messageId);
    await rename(path, target);
    await syncFolder(dirname(target));
    await this.forget(messageId);
    return target;
  }

  /** A folder in which a file manager has left something stays, and does no harm. */
  private forget(messageId: string): Promise<void> {
    return rmdir(join(this.sending, messageId)).catch(() => undefined);
  }
}
