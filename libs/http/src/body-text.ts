import { TextDecoder } from 'node:util';
import { invalidRequest, Problem } from '@waypost/problems';
import { decodeAll, encodingOf } from '@waypost/settings';
import { charsetOf } from './charset.js';

const UTF8_MARK = Buffer.from('\ufeff');

export function textOf(body: Buffer, contentType: string): string {
  const decoder = decoderFor(labelOf(body, contentType));
  try {
    return decodeAll(decoder, body);
  } catch {
    throw invalidRequest(`The body is not valid ${decoder.encoding.toUpperCase()}.`);
  }
}

/** What the first bytes show, else `charset`, else a guess. */
function labelOf(body: Buffer, contentType: string): string {
  const guess = encodingOf(body);
  if (guess.startsWith('utf-16')) return guess;
  if (body.subarray(0, UTF8_MARK.length).equals(UTF8_MARK)) return 'utf-8';
  const charset = charsetOf(contentType);
  // `TextDecoder` takes ASCII for Windows-1252, though other bytes under that name are as often UTF-8.
  if (charset && !/ascii/i.test(charset)) return charset;
  // UTF-8 with one broken character must not pass for Windows-1252, which would garble all its other ones.
  return guess === 'windows-1252' && /[\x80-\ufffc]/.test(body.toString()) ? 'utf-8' : guess;
}

function decoderFor(label: string): TextDecoder {
  for (const spelling of [label, label.replace(/['_-]/g, '')]) {
    try {
      return new TextDecoder(spelling, { fatal: true });
    } catch {
      // Such names as latin-1 and utf_8 are known only without their punctuation.
    }
  }
  throw new Problem(415, 'UNSUPPORTED_MEDIA_TYPE', 'Header content-type names a charset that is not supported.');
}
