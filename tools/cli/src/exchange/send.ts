import { randomUUID } from 'node:crypto';
import { createReadStream, createWriteStream } from 'node:fs';
import { mkdtemp, rm, stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { EXIT, Failure, usage } from '../failure.js';
import { pathOf, type Client } from '../http/client.js';
import type { Values } from '../http/request.js';
import { output } from '../output.js';
import { hashOf, mediaTypeOf } from './files.js';
import { Progress } from './progress.js';

export interface SendOptions {
  bpId: string;
  type: string;
  id?: string;
  contentType?: string;
  partnerTopic?: string;
  reference?: string;
}

interface Target {
  base: string;
  query?: Values;
  headers?: Values;
}

/** Every attempt has the same id and digest, so the message is stored once however often it is sent. */
export async function send(client: Client, file: string, options: SendOptions, target: Target): Promise<void> {
  const messageId = options.id?.toLowerCase() ?? randomUUID();
  await withRereadable(file, async (path) => {
    const { hash, size } = await hashOf(path);
    const sha256 = hash.digest();
    const headers = {
      ...target.headers,
      'bp-id': options.bpId,
      'message-type': options.type,
      'partner-topic': options.partnerTopic,
      'partner-external-reference': options.reference,
      'content-type': options.contentType ?? mediaTypeOf(file),
      'content-length': String(size),
      'content-digest': `sha-256=:${sha256.toString('base64')}:`,
    };
    const body = (): Readable => Readable.from(chunksOf(path, size), { objectMode: false });
    await client
      .put(`${target.base}${pathOf(messageId)}`, { query: target.query, headers, body })
      .catch((error: unknown) => {
        if (!(error instanceof Failure) || error.exitCode !== EXIT.unavailable) throw error;
        throw new Failure(
          error.exitCode,
          error.code,
          `${error.message}. It may have been stored: send it again with --id ${messageId}`,
        );
      });
    output.result({ messageId, size, sha256: sha256.toString('hex') }, messageId);
  });
}

async function* chunksOf(path: string, size: number): AsyncGenerator<Buffer> {
  const progress = new Progress(size);
  let sent = 0;
  try {
    for await (const chunk of createReadStream(path, { highWaterMark: 1 << 18 }) as AsyncIterable<Buffer>) {
      if ((sent += chunk.length) > size) break;
      yield chunk;
      progress.advance(chunk.length);
    }
  } finally {
    progress.end();
  }
  if (sent !== size) throw new Failure(EXIT.local, 'FILE_CHANGED', `${path} changed while it was being sent.`);
}

/** Standard input and pipes can be read only once, so they are copied to a file first. */
async function withRereadable(file: string, use: (path: string) => Promise<void>): Promise<void> {
  const found =
    file === '-' ? undefined : await stat(file).catch(() => Promise.reject(usage(`${file} cannot be read.`)));
  if (found?.isDirectory()) throw usage(`${file} is a folder.`);
  if (found?.isFile()) return use(file);
  const folder = await mkdtemp(join(tmpdir(), 'waypost-send-'));
  try {
    await pipeline(found ? createReadStream(file) : process.stdin, createWriteStream(join(folder, 'payload')));
    await use(join(folder, 'payload'));
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
