import { lstatSync } from 'node:fs';
import { rename } from 'node:fs/promises';
import { extname, join } from 'node:path';
import { onceFree } from './held-files.js';

const MAX_NAME_BYTES = 255;
const MAX_EXTENSION_LENGTH = 16;
const FORBIDDEN = process.platform === 'win32' ? /[\p{Cc}/\\:*?"<>|]|[. ]$/gu : /[\p{Cc}/\\]/gu;
/** What would be hidden, read as an option or, on Windows, a device. */
const SPECIAL =
  process.platform === 'win32' ? /^([.-]|(con(in\$|out\$)?|prn|aux|nul|(com|lpt)[\d¹²³]) *(\.|$))/i : /^[.-]/;

/** Somebody else's text as the name of an ordinary file, directly in a folder. */
export function harmlessName(name: string): string {
  return name.replace(FORBIDDEN, '_').replace(SPECIAL, '_$&');
}

/** Moves a file into a folder of the same volume, where it replaces nothing, and gives its new path. */
export function moveInto(folder: string, file: string, name: string, messageId: string): Promise<string> {
  return onceFree(async () => {
    const path = freePath(folder, name, messageId);
    await rename(file, path);
    return path;
  });
}

/** A path in the folder that nothing has yet: the name itself, or else the name with the message's id. */
function freePath(folder: string, name: string, messageId: string): string {
  const ending = extname(name).length <= MAX_EXTENSION_LENGTH ? extname(name) : '';
  const stem = name.slice(0, name.length - ending.length);
  for (let attempt = 0; ; attempt++) {
    const suffix = (['', `.${messageId}`][attempt] ?? `.${messageId}.${attempt}`) + ending;
    const { read } = new TextEncoder().encodeInto(stem, new Uint8Array(MAX_NAME_BYTES - Buffer.byteLength(suffix)));
    const path = join(folder, stem.slice(0, read) + suffix);
    if (!lstatSync(path, { throwIfNoEntry: false })) return path;
  }
}
