import { statSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { z } from 'zod';
import { EXIT, Failure, malformed, usage } from '../failure.js';
import type { Client } from '../http/client.js';
import { UNSENDABLE } from '../http/request.js';
import { readInputText } from '../input-file.js';
import { output } from '../output.js';
import { mediaTypeOf } from './files.js';
import { onceFree } from './held-files.js';
import { newProgress } from '../progress.js';
import { upload, WAS_STORED, type Envelope } from './upload.js';

const MAX_MANIFEST_BYTES = 200_000_000;

const text = z.string({ error: ({ input }) => (input === undefined ? 'is required' : 'must be text') });
/** An export from a database pads its columns, and has null for what is absent. */
const trimmed = text.trim().refine((value) => !UNSENDABLE.test(value), 'holds a control character');
const required = trimmed.min(1, 'must not be blank');
const optional = trimmed.nullish().transform((value) => value || undefined);

const line = z.strictObject(
  {
    messageId: text.trim().toLowerCase().pipe(z.guid('must be a UUID')),
    bpId: required,
    topicName: required,
    messageType: required,
    file: text.regex(/\S/, 'must not be blank'),
    contentType: optional,
    fileName: text
      .trim()
      .nullish()
      .transform((value) => value || undefined),
    groupId: optional,
    partnerTopic: optional,
    partnerExternalReference: optional,
    metadata: z
      .record(z.string(), text, 'must be an object')
      .nullish()
      .transform((value) => (value && Object.keys(value).length > 0 ? value : undefined)),
  },
  {
    error: (issue) =>
      issue.code === 'unrecognized_keys' ? `has the unknown key ${issue.keys[0] ?? ''}` : 'must be an object',
  },
);

interface Entry {
  place: string;
  file: string;
  envelope: Envelope;
}

/** Publishes one message after the other and stops at a refusal, so that none overtakes another. It can be repeated. */
export async function publishManifest(client: Client, manifest: string): Promise<void> {
  for (const { place, file, envelope } of readManifest(manifest)) {
    const source = await onceFree(() => open(file));
    try {
      output.result(
        { ...(await upload(client, envelope, source, { newProgress })), bpId: envelope.bpId },
        envelope.messageId,
      );
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      if (!WAS_STORED.has(error.code))
        throw error.reworded(`${place}: ${error.message}. Nothing after it was published.`);
      output.fail(
        new Failure(EXIT.refused, error.code, `${place} was published before, and cannot be again: ${error.message}`),
      );
    } finally {
      await source.close();
    }
  }
}

/** Checks every line before anything is published. */
function readManifest(manifest: string): Entry[] {
  const seen = new Set<string>();
  const lines = readInputText(manifest, MAX_MANIFEST_BYTES).split(/\r\n?|\n/);
  const entries = lines.flatMap((json, index) => {
    if (json.trim() === '') return [];
    const entry = entryOf(json, `${manifest}, line ${index + 1}`, dirname(manifest));
    const identity = entry.envelope.messageId + entry.envelope.bpId;
    if (seen.has(identity)) throw usage(`${entry.place}: an earlier line has this messageId for the same partner.`);
    seen.add(identity);
    return [entry];
  });
  if (entries.length === 0) throw usage(`${manifest} lists no message.`);
  return entries;
}

function entryOf(json: string, place: string, folder: string): Entry {
  let given: unknown;
  try {
    given = JSON.parse(json);
  } catch (error) {
    throw usage(`${place}: each line must be one JSON object (${(error as Error).message}).`);
  }
  const { data, error } = line.safeParse(given);
  if (!data) throw malformed(place, error.issues);
  const { file: written, contentType, ...envelope } = data;
  const file = resolve(folder, written);
  if (!statSync(file, { throwIfNoEntry: false })?.isFile()) throw usage(`${place}: ${file} is no file.`);
  return { place, file, envelope: { ...envelope, contentType: contentType ?? mediaTypeOf(file) } };
}
