import { createHash, type Hash } from 'node:crypto';
import type { FileHandle } from 'node:fs/promises';
import type { IncomingMessage } from 'node:http';
import { parse } from 'content-disposition';
import { EXIT, Failure } from '../failure.js';
import { pathOf, type Client } from '../http/client.js';
import { unreachable, type Values } from '../http/request.js';
import type { NewProgress } from '../progress.js';
import { hashOf, openToChange } from './files.js';

/** The payload that the exchange holds is not the one that was sent. */
export const DAMAGED = new Set(['PAYLOAD_DAMAGED', 'PAYLOAD_MISSING', 'DIGEST_MISMATCH']);

/** Where a receiver's messages are. */
export interface Mailbox {
  api: string;
  headers: Values;
}

export interface Downloaded {
  /** The name that it is offered under. */
  fileName?: string;
  sha256: string;
}

/** Leaves the whole payload, checked and synced, in `file`. What the file already holds is not fetched again. */
export async function download(
  client: Client,
  { api, headers }: Mailbox,
  messageId: string,
  file: string,
  newProgress?: NewProgress,
): Promise<Downloaded> {
  const handle = await openToChange(file);
  let furthest = 0;
  /** Gives nothing if it broke off further than any before. The next then has all the retries anew. */
  const attempt = async (): Promise<Downloaded | undefined> => {
    try {
      return await fetchRest(client, api + pathOf(messageId), headers, handle, newProgress);
    } catch (error) {
      if (!(error instanceof Failure) || error.exitCode !== EXIT.unavailable) throw error;
      if (error.code === 'DIGEST_MISMATCH' || error.code === 'PAYLOAD_DAMAGED') await handle.truncate(0);
      const { size } = await handle.stat();
      if (size <= furthest) throw error.reworded(`Message ${messageId}: ${error.message}`);
      furthest = size;
      client.tell(`Message ${messageId}: ${error.message}; going on from byte ${size}`);
      return undefined;
    }
  };
  try {
    for (;;) {
      const downloaded = await client.retrying(attempt);
      if (downloaded) return downloaded;
    }
  } finally {
    await handle.close();
  }
}

async function fetchRest(
  client: Client,
  path: string,
  headers: Values,
  handle: FileHandle,
  newProgress?: NewProgress,
): Promise<Downloaded> {
  const start = await hashOf(handle);
  // The last byte is asked for again, since no range could follow a file that is already whole.
  const range = start.size > 0 ? `bytes=${start.size - 1}-` : undefined;
  const { url, response } = await client.open(path, { headers: { ...headers, accept: '*/*', range }, also: [416] });
  const had = response.statusCode === 206 ? start : { hash: createHash('sha256'), size: 0 };
  try {
    if (had.size < start.size) await handle.truncate(0);
    await append(handle, had, response, newProgress);
  } catch (error) {
    throw error === response.errored ? unreachable(url, error) : error;
  } finally {
    // An answer that is not read to its end would keep the process alive until the server closes the connection.
    response.destroy();
  }
  const digest = had.hash.digest();
  if (!String(response.headers['repr-digest']).includes(`sha-256=:${digest.toString('base64')}:`))
    throw new Failure(EXIT.unavailable, 'DIGEST_MISMATCH', 'What was downloaded does not have its digest');
  await handle.sync();
  const fileName = parse(response.headers['content-disposition'] ?? '').parameters.filename;
  return { fileName, sha256: digest.toString('hex') };
}

async function append(
  handle: FileHandle,
  { hash, size }: { hash: Hash; size: number },
  response: IncomingMessage,
  newProgress?: NewProgress,
): Promise<void> {
  const progress = newProgress?.(size + Number(response.headers['content-length']), size);
  let [position, repeated] = [size, size > 0 ? 1 : 0];
  try {
    for await (const data of response as AsyncIterable<Buffer>) {
      let chunk = data.subarray(repeated);
      repeated = 0;
      hash.update(chunk);
      progress?.advance(chunk.length);
      while (chunk.length > 0) {
        const { bytesWritten } = await handle.write(chunk, 0, chunk.length, position);
        position += bytesWritten;
        chunk = chunk.subarray(bytesWritten);
      }
    }
  } finally {
    progress?.end();
  }
}
