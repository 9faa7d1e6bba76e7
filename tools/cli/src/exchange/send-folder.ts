import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { EXIT, Failure } from '../failure.js';
import type { Client } from '../http/client.js';
import { output } from '../output.js';
import { isUnchanged, statOf, survey } from './complete-files.js';
import { envelopeOf, type EnvelopeOptions } from './envelope.js';
import { codeOf, onceFree } from './held-files.js';
import { Outbox, type Claimed } from './outbox.js';
import { newProgress } from '../progress.js';
import { upload, WAS_STORED } from './upload.js';

export interface FolderOptions {
  follow?: boolean;
  /** In seconds. */
  settle: number;
}

const PAUSE_MS = 1000;
/** Any other refusal would hit every file, so it ends the run and leaves the files where they are. */
const ABOUT_THE_FILE = new Set([
  ...['MEDIA_TYPE_NOT_ACCEPTED', 'BODY_TOO_LARGE', 'HTTP_413', 'FILE_UNREADABLE'],
  ...['FILE_CHANGED', 'DIGEST_MISMATCH', 'MESSAGE_CONFLICT'],
]);

export async function sendFolder(
  client: Client,
  folder: string,
  options: EnvelopeOptions & FolderOptions,
): Promise<void> {
  const command = options.topic === undefined ? 'send' : `publish --topic ${options.topic}`;
  const outbox = await Outbox.open(folder, `${command} --bp-id ${options.bpId} --type ${options.type}`);
  for (const file of await outbox.unfinished()) await sendClaimed(client, outbox, file, options);
  let told = new Set<string>();
  while (true) {
    const { complete, held } = await survey(folder, options.settle * 1000);
    for (const [name, seen] of complete) {
      await outbox.checkPlaces();
      const claimed = isUnchanged(seen, statOf(join(folder, name))) && (await outbox.claim(name));
      if (claimed) await sendClaimed(client, outbox, claimed, options);
      else if (statOf(join(folder, name))) held.push([name, 'it has just changed, or cannot be moved']);
    }
    const notices = new Set(held.map(([name, reason]) => `${join(folder, name)} is not sent yet: ${reason}.`));
    for (const notice of notices) if (!told.has(notice)) output.notice(notice);
    told = notices;
    if (!options.follow) return;
    await sleep(PAUSE_MS);
  }
}

async function sendClaimed(client: Client, outbox: Outbox, claimed: Claimed, options: EnvelopeOptions): Promise<void> {
  const { messageId, name, path } = claimed;
  try {
    const stored = await uploadWhole(client, claimed, options);
    const file = await outbox.moveTo('sent', claimed);
    output.result({ messageId, ...stored, file }, `${messageId}  ${file}`);
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    const { code, message } = error;
    if (!ABOUT_THE_FILE.has(code))
      throw error.reworded(`${message}. ${name} waits as ${path} for the next run, unless you move it away.`);
    const file = await outbox.fail(claimed, { error: code, detail: message });
    output.fail(new Failure(EXIT.refused, code, `${file}: ${message}`));
  }
}

async function uploadWhole(client: Client, { messageId, path }: Claimed, options: EnvelopeOptions): Promise<object> {
  const source = await onceFree(() => open(path)).catch((error: unknown) => {
    const isRefused = ['EACCES', 'EPERM'].includes(codeOf(error));
    throw isRefused ? new Failure(EXIT.local, 'FILE_UNREADABLE', 'This user may not read it.') : error;
  });
  try {
    const before = await source.stat();
    const stored = await upload(client, envelopeOf(messageId, path, options), source, { newProgress });
    if (isUnchanged(before, await source.stat())) return stored;
    throw new Failure(
      EXIT.local,
      'FILE_CHANGED',
      `It changed while it was being sent. Message ${messageId} has its earlier content.`,
    );
  } catch (error) {
    if (error instanceof Failure && WAS_STORED.has(error.code)) return {};
    throw error;
  } finally {
    await source.close();
  }
}
