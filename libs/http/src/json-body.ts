import { isUtf8 } from 'node:buffer';
import { commonProblem, invalidRequest } from '@waypost/problems';
import { decodeText } from '@waypost/settings';
import type { Request } from 'express';
import jsonc from 'jsonc-parser';
import { readBody, refuseContentEncoding } from './request-body.js';
import { charsetOf } from './request-text.js';

export interface JsonLimits {
  maxJsonBytes: number;
  maxNesting: number;
  bodyIdleTimeout: number;
}

export const LONGEST_JSON_BODY_MS = 300_000;

/** A JSON body within its limits: the text, for callers that care about its digits, and its value. */
export async function readJson(
  request: Request,
  limits: JsonLimits,
  decode = textOf,
): Promise<{ text: string; value: unknown }> {
  const { 'content-type': type = 'application/json' } = request.headers;
  if (!/^application\/([\w.-]+\+)?json\s*(;|$)/i.test(type)) {
    throw commonProblem('UNSUPPORTED_MEDIA_TYPE', 'Header content-type must be application/json.');
  }
  refuseContentEncoding(request);
  const bodyLimits = { maxBytes: limits.maxJsonBytes, idleMs: limits.bodyIdleTimeout, totalMs: LONGEST_JSON_BODY_MS };
  // Node's own `buffer()` goes through a Blob, which costs a small request more than all its parsing.
  const chunks: Buffer[] = [];
  for await (const chunk of readBody(request, bodyLimits)) chunks.push(chunk);
  const text = decode(Buffer.concat(chunks), charsetOf(type));
  if (!nestsDeeperThan(limits.maxNesting, text)) return { text, value: valueOf(text) };
  throw invalidRequest(`The body nests deeper than the limit of ${limits.maxNesting} levels.`);
}

/** For `readJson` on a new route. */
export function onlyUtf8(body: Buffer, charset = 'utf-8'): string {
  if (!/^utf-?8$/i.test(charset)) throw commonProblem('UNSUPPORTED_MEDIA_TYPE', 'The charset must be UTF-8.');
  if (!isUtf8(body)) throw invalidRequest('The body is not valid UTF-8.');
  return new TextDecoder().decode(body);
}

/** The rules are those of `docs/operation/reference/limits.md`: ASCII counts as no charset, and partly UTF-8 is not Windows-1252. */
function textOf(body: Buffer, declared?: string): string {
  const charset = !declared || /ascii/i.test(declared) ? undefined : knownSpellingOf(declared);
  try {
    return decodeText(body, { charset, orWindows1252: /[\x80-\ufffc]/.test(body.toString()) ? '' : 'A JSON body' });
  } catch (error) {
    if (error instanceof RangeError)
      throw commonProblem('UNSUPPORTED_MEDIA_TYPE', 'Header content-type names a charset that is not supported.');
    throw invalidRequest(`The body is not valid ${/\S+$/.exec(String(error))?.[0].toUpperCase() ?? ''}.`);
  }
}

/** Names such as latin-1 and ISO8859_1 are known only without their punctuation. */
function knownSpellingOf(charset: string): string {
  try {
    return new TextDecoder(charset).encoding;
  } catch {
    return charset.replace(/['_-]/g, '');
  }
}

function valueOf(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    if (!json.trim()) throw invalidRequest('The body is empty.');
    // The built-in parser rarely gives a position, and quotes the body instead.
    let place = '';
    const onError = (_code: unknown, _offset: number, _length: number, line: number, column: number): never => {
      throw new Error((place = ` at line ${line + 1}, column ${column + 1}`));
    };
    try {
      jsonc.visit(json, { onError }, { disallowComments: true });
    } catch {
      // It has stopped at the first fault, or at a depth that overflows the stack.
    }
    throw invalidRequest(`The body is not valid JSON${place}.`);
  }
}

/** On the text, since parsing megabytes of brackets would take seconds. */
function nestsDeeperThan(limit: number, json: string): boolean {
  const scanner = jsonc.createScanner(json, true);
  for (let depth = 0; scanner.getPosition() < json.length;) {
    scanner.scan();
    const token = json[scanner.getTokenOffset()];
    if (token === ']' || token === '}') depth--;
    else if ((token === '[' || token === '{') && ++depth > limit) return true;
  }
  return false;
}
