import { fail, type Position } from './position.js';
import type { Scanner } from './scanner.js';

/** IDL writes its values as JSON, but with Java's strings and numbers. */
export type Dialect = 'idl' | 'json';

const ESCAPES: Record<Dialect, RegExp> = {
  idl: /[bfnrt"'\\]|u[\da-fA-F]{4}|[0-3][0-7]{2}|[0-7]{1,2}/y,
  json: /[bfnrt"/\\]|u[\da-fA-F]{4}/y,
};
const CONTROL_CHARACTERS: Partial<Record<string, string>> = { b: '\b', f: '\f', n: '\n', r: '\r', t: '\t' };

export function parseString(scanner: Scanner, dialect: Dialect): string {
  if (!scanner.sees('"')) scanner.unexpected('a string');
  const start = scanner.position();
  const { source } = start;
  let value = '';
  let copied = start.offset + 1;
  let offset = copied;
  while (source.text[offset] !== '"') {
    const character = source.text[offset];
    if (character === undefined || character === '\n' || character === '\r') fail(start, 'this string is never closed');
    if (character === '\\') {
      const escape = escapeAt({ source, offset }, dialect);
      value += source.text.slice(copied, offset) + unescaped(escape);
      copied = offset += 1 + escape.length;
    } else {
      offset++;
    }
  }
  scanner.advance(offset + 1 - start.offset);
  return value + source.text.slice(copied, offset);
}

function escapeAt(backslash: Position, dialect: Dialect): string {
  const pattern = ESCAPES[dialect];
  pattern.lastIndex = backslash.offset + 1;
  return pattern.exec(backslash.source.text)?.[0] ?? fail(backslash, 'this is not a valid escape sequence');
}

function unescaped(escape: string): string {
  if (escape.startsWith('u')) return String.fromCharCode(parseInt(escape.slice(1), 16));
  if (/^\d/.test(escape)) return String.fromCharCode(parseInt(escape, 8));
  return CONTROL_CHARACTERS[escape] ?? escape;
}
