import { randomUUID } from 'node:crypto';
import { createReadStream } from 'node:fs';
import {
  access,
  appendFile,
  constants,
  mkdir,
  readdir,
  readFile,
  rename,
  rmdir,
  stat,
  utimes,
  writeFile,
} from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { usage } from '../failure.js';
import { PLACES, statOf } from './complete-files.js';
import { moveInto } from './file-names.js';
import { remove, syncFolder } from './files.js';
import { lockFolder } from './folder-lock.js';
import { codeOf, onceFree } from './held-files.js';

const DESTINATION = '.destination';
/** The file has gone, or another program holds it, as on Windows and its shares. */
const NOT_TO_BE_HAD = new Set(['ENOENT', 'EBUSY', 'EPERM']);
/** A file that is held for longer is left for the next pass, so that it does not hold up the others. */
const CLAIM_PATIENCE_MS = 1000;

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

  private constructor(
    private readonly folder: string,
    private readonly destination: string,
  ) {
    this.sending = join(folder, '.waypost', 'sending');
  }

  /** `destination` tells where the files go, so that one that is left over cannot go to another partner. */
  static async open(folder: string, destination: string): Promise<Outbox> {
    const outbox = new Outbox(folder, destination);
    await mkdir(outbox.sending, { recursive: true });
    await syncFolder(dirname(outbox.sending));
    await lockFolder(dirname(outbox.sending));
    await outbox.checkPlaces();
    return outbox;
  }

  /** A file is sent only if it can be put away afterwards. */
  async checkPlaces(): Promise<void> {
    for (const path of PLACES.map((place) => join(this.folder, place)).filter(statOf)) {
      const fault = await access(path, constants.W_OK).then(
        async () => ((await stat(path)).isDirectory() ? undefined : 'is a file'),
        (error: unknown) => (codeOf(error) === 'ENOENT' ? 'is a link that leads nowhere' : 'cannot be written to'),
      );
      if (fault) throw usage(`${path} ${fault}. Files move into a folder of that name, so rename or repair it.`);
    }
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
    for (const { path } of claimed) {
      const earlier = await onceFree(() => readFile(join(dirname(path), DESTINATION), 'utf8'));
      if (earlier !== this.destination)
        throw usage(`${path} is left from ${earlier}, and may be stored. Run that again first, or move the file away.`);
    }
    return claimed;
  }

  /** Gives nothing if the file cannot be moved now. */
  async claim(name: string): Promise<Claimed | undefined> {
    const messageId = randomUUID();
    const path = join(this.sending, messageId, name);
    await mkdir(dirname(path));
    await writeFile(join(dirname(path), DESTINATION), this.destination, { flush: true });
    await syncFolder(this.sending);
    try {
      await onceFree(() => rename(join(this.folder, name), path), CLAIM_PATIENCE_MS);
    } catch (error) {
      if (!NOT_TO_BE_HAD.has(codeOf(error))) throw error;
      return this.forget(messageId).then(() => undefined);
    }
    await Promise.all([syncFolder(dirname(path)), syncFolder(this.folder)]);
    return { messageId, name, path };
  }

  /** The reasons are in a hidden file, so that they stay behind when the failed files are moved back. */
  async fail(file: Claimed, reason: object): Promise<string> {
    await mkdir(join(this.folder, 'failed'), { recursive: true });
    const line = JSON.stringify({ at: new Date(), name: file.name, messageId: file.messageId, ...reason });
    await onceFree(() => appendFile(join(this.folder, 'failed', '.reasons.jsonl'), `${line}\n`));
    return this.moveTo('failed', file);
  }

  async moveTo(place: 'sent' | 'failed', file: Claimed): Promise<string> {
    const folder = join(this.folder, place);
    await mkdir(folder, { recursive: true });
    const target = await moveInto(folder, file.path, file.name, file.messageId).catch((error: unknown) => {
      if (codeOf(error) !== 'EXDEV') throw error;
      return copyInto(folder, file);
    });
    await syncFolder(folder);
    await remove(file.path);
    await this.forget(file.messageId);
    return target;
  }

  /** A folder in which a file manager has left something stays, and does no harm. */
  private async forget(messageId: string): Promise<void> {
    await remove(join(this.sending, messageId, DESTINATION));
    await rmdir(join(this.sending, messageId)).catch(() => undefined);
  }
}

/** For a folder on another volume. The copy gets its name only when it is whole. */
async function copyInto(folder: string, { messageId, name, path }: Claimed): Promise<string> {
  const [part, { mode, atime, mtime }] = [join(folder, `.${messageId}.part`), await stat(path)];
  await remove(part);
  await writeFile(part, createReadStream(path), { mode, flush: true });
  // Some shares let only a file's owner set its times.
  await utimes(part, atime, mtime).catch(() => undefined);
  return moveInto(folder, part, name, messageId);
}
