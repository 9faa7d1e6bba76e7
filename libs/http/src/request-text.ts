import { isUtf8 } from 'node:buffer';
import type { IncomingMessage } from 'node:http';

import { invalidRequest } from '@waypost/problems';

const NOT_ASCII = /[\u0080-\uffff]/;

/** Headers that HTTP defines as lists, and so may come on several lines. */
const LISTS = new Set(['accept', 'content-digest', 'content-encoding', 'if-none-match', 'prefer']);

/** A header's text: UTF-8 where it is valid, else Latin-1. */
export function headerText(request: IncomingMessage, name: string): string | undefined {
  const value = request.headers[name];
  if (typeof value !== 'string') return undefined;
  if (value.includes(',') && !LISTS.has(name) && (request.headersDistinct[name]?.length ?? 0) > 1) {
    throw invalidRequest(`Header ${name} is given more than once.`);
  }
  return NOT_ASCII.test(value) ? decode(Buffer.from(value, 'latin1')) : value;
}

/** Node writes each character of a header as one byte, so text has to be turned into its UTF-8 bytes first. */
export function toHeaderValue(text: string): string {
  return NOT_ASCII.test(text) ? Buffer.from(text).toString('latin1') : text;
}

/** A parameter that is given more than once has its last value in a list, which no route accepts. */
export function queryOf({ url = '' }: IncomingMessage): Map<string, string | string[]> {
  const query = new Map<string, string | string[]>();
  const start = url.indexOf('?');
  for (const pair of start < 0 ? [] : url.slice(start + 1).split('&')) {
    const equals = pair.includes('=') ? pair.indexOf('=') : pair.length;
    const name = unescapeText(pair.slice(0, equals));
    const value = unescapeText(pair.slice(equals + 1));
    query.set(name, query.has(name) ? [value] : value);
  }
  return query;
}

function unescapeText(escaped: string): string {
  const text = escaped.includes('+') ? escaped.replaceAll('+', ' ') : escaped;
  if (!text.includes('%')) return text;
  const bytes = text.replace(/%([\da-f]{2})/gi, (_, hex: string) => String.fromCharCode(parseInt(hex, 16)));
  return decode(Buffer.from(bytes, 'latin1'));
}

function decode(bytes: Buffer): string {
  return bytes.toString(isUtf8(bytes) ? 'utf8' : 'latin1');
}
