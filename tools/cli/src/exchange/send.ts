import { randomUUID } from 'node:crypto';
import { createReadStream, type Stats } from 'node:fs';
import { open, stat, writeFile, type FileHandle } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { EXIT, Failure, usage } from '../failure.js';
import { pathOf, type Client } from '../http/client.js';
import { output } from '../output.js';
import { envelopeOf, type EnvelopeOptions } from './envelope.js';
import { remove } from './files.js';
import { onceFree } from './held-files.js';
import { newProgress } from '../progress.js';
import { SENT_API, TRACKING_API } from './routes.js';
import { sendFolder, type FolderOptions } from './send-folder.js';
import { waitForReceipt } from './statuses.js';
import { upload } from './upload.js';

export interface SendOptions extends EnvelopeOptions, FolderOptions {
  id?: string;
  wait?: boolean;
  /** In seconds, for the receipt. */
  timeout?: number;
}

export async function send(client: Client, path: string, options: SendOptions): Promise<void> {
  if (options.timeout !== undefined && !options.wait) throw usage('--timeout needs --wait.');
  const found =
    path === '-' ? undefined : await stat(path).catch(() => Promise.reject(usage(`${path} cannot be read.`)));
  if (!found?.isDirectory()) {
    if (options.follow) throw usage('--follow needs a folder.');
    return sendFile(client, path, found, options);
  }
  if (options.id ?? options.wait ?? options.name)
    throw usage('--id, --wait and --name go with one file, not with a folder.');
  return sendFolder(client, path, options);
}

async function sendFile(client: Client, file: string, found: Stats | undefined, options: SendOptions): Promise<void> {
  let messageId = options.id ?? randomUUID();
  const isFile = found?.isFile() ?? false;
  const envelope = envelopeOf(messageId, file, { ...options, name: options.name ?? (isFile ? undefined : false) });
  const source = isFile
    ? await onceFree(() => open(file))
    : await copyOf(found ? createReadStream(file) : process.stdin);
  let hint = (): string => `It may have been stored: send it again with --id ${messageId}`;
  for (const signal of ['SIGINT', 'SIGTERM'] as const) {
    process.once(signal, () => {
      output.notice(`Interrupted. ${hint()}`);
      process.kill(process.pid, signal);
    });
  }
  const onEarlierId = (earlier: string): void => {
    messageId = earlier;
    output.notice(`An earlier run began to send this file. It goes on as message ${earlier}.`);
  };
  try {
    const stored = await upload(client, envelope, source, { newProgress, ...(!options.id && { onEarlierId }) });
    output.result(stored, messageId);
  } catch (error) {
    if (!(error instanceof Failure) || error.exitCode !== EXIT.unavailable) throw error;
    throw error.reworded(`${error.message}. ${hint()}`);
  } finally {
    await source.close();
  }
  hint = () => `The message is stored: ask for its receipt with waypost status ${messageId}`;
  if (!options.wait) return;
  const statuses = envelope.topicName === undefined ? SENT_API : `${TRACKING_API}/outbound${pathOf(envelope.bpId)}`;
  if (process.stderr.isTTY) output.notice('It is stored. Waiting for its receipt, which a receiver need not give.');
  const timer = options.timeout && giveUpAfter(options.timeout, hint());
  await waitForReceipt(client, `${statuses}${pathOf(messageId)}`, { 'bp-id': envelope.bpId }).finally(() =>
    clearTimeout(timer),
  );
}

/** Ends the process, also in the middle of a request or of an outage. */
function giveUpAfter(seconds: number, hint: string): NodeJS.Timeout {
  return setTimeout(() => {
    output.fail(new Failure(EXIT.unavailable, 'NO_RECEIPT_YET', `No receipt came in ${seconds} s. ${hint}`));
    process.stderr.write('', () => process.exit());
  }, seconds * 1000);
}

/** Standard input and pipes can be read only once, so they are copied to a file that vanishes with the process. */
async function copyOf(stream: AsyncIterable<Buffer>): Promise<FileHandle> {
  const path = join(tmpdir(), `waypost-${randomUUID()}`);
  const copy = await open(path, 'wx+', 0o600);
  await remove(path);
  await writeFile(copy, stream);
  return copy;
}
