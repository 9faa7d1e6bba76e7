import type { FileHandle } from 'node:fs/promises';
import { create } from 'content-disposition';
import { EXIT, Failure } from '../failure.js';
import { pathOf, type Client } from '../http/client.js';
import type { Values } from '../http/request.js';
import type { NewProgress } from '../progress.js';
import { Payload } from './payload.js';
import { offersResumableUploads, ResumableUpload } from './resumable-upload.js';
import { INTERNAL_API, PARTNER_API } from './routes.js';
import { isAbandoned, UnfinishedUpload } from './unfinished-uploads.js';

const RESUMABLE_ABOVE_BYTES = 8_000_000;
/** An upload can have expired. If new ones vanish too, some replica does not know resumable uploads. */
const MOST_STARTS = 3;
/** A gateway that refuses the protocol's methods. The exchange's own refusals have other codes. */
const NOT_PASSED_ON = new Set(['HTTP_403', 'HTTP_405']);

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

export interface UploadOptions {
  newProgress?: NewProgress;
  /** Where unfinished uploads are noted. */
  stateDir?: string;
  /** Says that nobody has chosen the id. An unfinished upload of the same message then goes on, and this is told its id. */
  onEarlierId?: (messageId: string) => void;
}

/** Every attempt has the same id and digest, so the message is stored once however often it is sent. */
export async function upload(
  client: Client,
  given: Envelope,
  source: FileHandle | Uint8Array,
  options: UploadOptions = {},
): Promise<Uploaded> {
  const payload = await Payload.of(source, options.newProgress);
  const isLarge = given.topicName === undefined && payload.size > RESUMABLE_ABOVE_BYTES;
  const messageId =
    isLarge && (await offersResumableUploads(client, given.bpId))
      ? await uploadResumably(client, given, payload, options)
      : await uploadAtOnce(client, given, payload);
  return { messageId, size: payload.size, sha256: payload.sha256.toString('hex') };
}

function headersOf(envelope: Envelope): Values {
  return {
    'bp-id': envelope.bpId,
    'message-type': envelope.messageType,
    'partner-topic': envelope.partnerTopic,
    'partner-external-reference': envelope.partnerExternalReference,
  };
}

async function uploadAtOnce(client: Client, envelope: Envelope, payload: Payload): Promise<string> {
  const { messageId, fileName, topicName, groupId, metadata } = envelope;
  const headers = {
    ...headersOf(envelope),
    'mes-metadata': metadata && Buffer.from(JSON.stringify(metadata)).toString('base64'),
    'content-disposition': fileName && create(fileName),
    'content-type': envelope.contentType,
    'content-length': String(payload.size),
    'content-digest': payload.digest,
  };
  const api = topicName === undefined ? PARTNER_API : INTERNAL_API;
  await client.put(api + pathOf(messageId), { query: { topicName, groupId }, headers, body: () => payload.stream() });
  return messageId;
}

async function uploadResumably(
  client: Client,
  envelope: Envelope,
  payload: Payload,
  { stateDir, onEarlierId }: UploadOptions,
): Promise<string> {
  const [headers, metadata] = [headersOf(envelope), { filetype: envelope.contentType, filename: envelope.fileName }];
  const unfinished = new UnfinishedUpload([client.url, headers, metadata, payload.digest], stateDir);
  const noted = await unfinished.read();
  const isSame = noted && (noted.messageId === envelope.messageId || (onEarlierId && isAbandoned(noted)));
  const { messageId } = isSame ? noted : envelope;
  if (messageId !== envelope.messageId) onEarlierId?.(messageId);

  const transfer = new ResumableUpload(client, envelope.bpId, payload);
  const attempt = async (earlier?: string): Promise<void> => {
    const uploadId = earlier ?? (await transfer.create({ ...headers, 'message-id': messageId }, metadata));
    await unfinished.write({ messageId, uploadId, namedBy: onEarlierId && process.pid }).catch((error: unknown) => {
      client.tell(`If this is interrupted, it will start over: ${(error as Error).message}. Set WAYPOST_STATE_DIR.`);
    });
    await transfer.finish(uploadId).catch(async (error: unknown) => {
      if (isForGood(error)) await transfer.giveUp(uploadId);
      throw error;
    });
  };
  try {
    let stored = false;
    for (let start = 0; start < MOST_STARTS && !stored; start++)
      stored = await unlessGone(attempt(start === 0 && isSame ? noted.uploadId : undefined));
    if (!stored) await uploadAtOnce(client, { ...envelope, messageId }, payload);
  } catch (error) {
    if (isForGood(error)) await unfinished.forget(messageId);
    throw error;
  }
  await unfinished.forget(messageId);
  return messageId;
}

/** After an outage or with other credentials, the same upload can go on. After these it cannot. */
function isForGood(error: unknown): boolean {
  return error instanceof Failure && (error.exitCode === EXIT.refused || error.code === 'FILE_CHANGED');
}

function unlessGone(uploading: Promise<void>): Promise<boolean> {
  return uploading.then(
    () => true,
    (error: unknown) => {
      if (error instanceof Failure && (NOT_PASSED_ON.has(error.code) || [404, 410].includes(error.http?.status ?? 0)))
        return false;
      throw error;
    },
  );
}
