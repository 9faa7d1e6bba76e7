import type { IncomingMessage } from 'node:http';
import { posix } from 'node:path';
import { headerValueText } from '@waypost/http';
import { create, parse } from 'content-disposition';
import { extension } from 'mime-types';
import type { StoredMessage } from '../../messages/store/tables/message.entities.js';

/** What file systems hold. */
const MAX_NAME_BYTES = 255;
const MAX_EXTENSION_LENGTH = 16;
/** Control characters, and those that turn the direction of text around and so can disguise an extension. */
const UNPRINTABLE = /[\p{Cc}\p{Cs}\p{Bidi_Control}]/gu;

/** The name that the sender gave its file, without a path. No message is refused for it: one that has none is stored all the same. */
export function fileNameOf({ headers }: IncomingMessage): string | undefined {
  const header = headers['content-disposition'];
  if (header === undefined) return undefined;
  const { filename = '' } = parse(headerValueText(header)).parameters;
  return storableName(filename);
}

export function storableName(filename: string): string | undefined {
  const name = posix.basename(filename.replaceAll('\\', '/')).replace(UNPRINTABLE, '_');
  return /^[.\s]*$/.test(name) ? undefined : shortened(name);
}

function shortened(name: string): string {
  if (Buffer.byteLength(name) <= MAX_NAME_BYTES) return name;
  const ending = posix.extname(name).length <= MAX_EXTENSION_LENGTH ? posix.extname(name) : '';
  const { read } = new TextEncoder().encodeInto(name, new Uint8Array(MAX_NAME_BYTES - Buffer.byteLength(ending)));
  return name.slice(0, read) + ending;
}

/** Offers the sender's name, or else the id with the extension of the media type. */
export function dispositionOf({ fileName, messageId, contentType }: StoredMessage): string {
  return create(fileName ?? `${messageId}.${extension(contentType) || 'bin'}`);
}
