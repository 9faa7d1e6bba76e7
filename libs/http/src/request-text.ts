import { isUtf8 } from 'node:buffer';
import type { IncomingMessage } from 'node:http';
import { invalidRequest } from '@waypost/problems';

const NOT_ASCII = /[\u0080-\uffff]/;

/** Headers that HTTP defines as lists, and so may come on several lines. */
const LISTS = new Set(['accept', 'content-digest', 'if-none-match', 'prefer']);

/** A header's text: UTF-8 where it is valid, else Latin-1. */
export function headerText(request: IncomingMessage, name: string): string | undefined {
  const value = request.headers[name];
  if (typeof value !== 'string') return undefined;
  if (value.includes(',') && !LISTS.has(name) && (request.headersDistinct[name]?.length ?? 0) > 1) {
    throw invalidRequest(`Header ${name} is given more than once.`);
  }
  return headerValueText(value);
}

export function headerValueText(value: string): string {
  return NOT_ASCII.test(value) ? decode(Buffer.from(value, 'latin1')) : value;
}

/** Node writes each character of a header as one byte, so text has to be turned into its UTF-8 bytes first. */
export function toHeaderValue(text: string): string {
  return NOT_ASCII.test(text) ? Buffer.from(text).toString('latin1') : text;
}

export function charsetOf(contentType: string): string | undefined {
  return /;\s*charset\s*=\s*"?([^";\s]+)/i.exec(contentType)?.[1];
}

/** A parameter that is given more than once has a list, which no route accepts. */
export function queryOf({ url = '' }: IncomingMessage): Map<string, string | string[]> {
  const [query, start] = [new Map<string, string | string[]>(), url.indexOf('?')];
  if (start < 0) return query;
  // The parser knows only UTF-8, so escapes are kept from it, and read like a header's bytes.
  new URLSearchParams(url.slice(start).replaceAll('%', '%25')).forEach((escaped, key) => {
    const [name, value] = [unescapeText(key), unescapeText(escaped)];
    query.set(name, query.has(name) ? [value] : value);
  });
  return query;
}

export function refuseOtherThanUtf8({ url = '', headers }: IncomingMessage, names: string[]): void {
  if (!isUtf8(unescapedBytes(url))) throw invalidRequest('The query is not UTF-8.');
  const other = names.find((name) => !isUtf8(Buffer.from(String(headers[name]), 'latin1')));
  if (other) throw invalidRequest(`Header ${other} is not UTF-8.`);
}

function unescapeText(escaped: string): string {
  return escaped.includes('%') ? decode(unescapedBytes(escaped)) : escaped;
}

function unescapedBytes(escaped: string): Buffer {
  const bytes = escaped.replace(/%([\da-f]{2})/gi, (_, hex: string) => String.fromCharCode(parseInt(hex, 16)));
  return Buffer.from(bytes, 'latin1');
}

function decode(bytes: Buffer): string {
  return bytes.toString(isUtf8(bytes) ? 'utf8' : 'latin1');
}
