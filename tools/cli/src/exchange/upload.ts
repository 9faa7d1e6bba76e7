import type { FileHandle } from 'node:fs/promises';
import { Readable } from 'node:stream';
import { create } from 'content-disposition';
import { EXIT, Failure } from '../failure.js';
import { pathOf, type Client } from '../http/client.js';
import { chunksOf, hashOf } from './files.js';
import type { Progress, NewProgress } from '../progress.js';
import { INTERNAL_API, PARTNER_API } from './routes.js';

/** All that is said about a payload. With a `topicName` it is published to the partner, and else uploaded by it. */
export interface Envelope {
  messageId: string;
  bpId: string;
  messageType: string;
  contentType: string;
  fileName?: string;
  partnerTopic?: string;
  partnerExternalReference?: string;
  topicName?: string;
  groupId?: string;
  metadata?: Record<string, string>;
}

export interface Uploaded {
  messageId: string;
  size: number;
  sha256: string;
}

/** The refusals of an id that was stored before, and whose message has gone since. */
export const WAS_STORED = new Set(['MESSAGE_EXPIRED', 'MESSAGE_WITHDRAWN']);

/** Every attempt has the same id and digest, so the message is stored once however often it is sent. */
export async function upload(
  client: Client,
  envelope: Envelope,
  source: FileHandle | Uint8Array,
  newProgress?: NewProgress,
): Promise<Uploaded> {
  const { messageId, fileName, topicName, groupId, metadata } = envelope;
  const { hash, size } = await hashOf(source);
  const sha256 = hash.digest();
  const headers = {
    'bp-id': envelope.bpId,
    'message-type': envelope.messageType,
    'partner-topic': envelope.partnerTopic,
    'partner-external-reference': envelope.partnerExternalReference,
    'mes-metadata': metadata && Buffer.from(JSON.stringify(metadata)).toString('base64'),
    'content-disposition': fileName && create(fileName),
    'content-type': envelope.contentType,
    'content-length': String(size),
    'content-digest': `sha-256=:${sha256.toString('base64')}:`,
  };
  const body = (): Readable => Readable.from(exactly(source, size, newProgress?.(size)), { objectMode: false });
  const api = topicName === undefined ? PARTNER_API : INTERNAL_API;
  await client.put(`${api}${pathOf(messageId)}`, { query: { topicName, groupId }, headers, body });
  return { messageId, size, sha256: sha256.toString('hex') };
}

async function* exactly(
  source: FileHandle | Uint8Array,
  size: number,
  progress?: Progress,
): AsyncGenerator<Uint8Array> {
  let sent = 0;
  try {
    for await (const chunk of chunksOf(source)) {
      if ((sent += chunk.length) > size) break;
      yield chunk;
      progress?.advance(chunk.length);
    }
  } finally {
    progress?.end();
  }
  if (sent !== size) throw new Failure(EXIT.local, 'FILE_CHANGED', 'The file changed while it was being sent.');
}
