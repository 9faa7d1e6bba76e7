import type { ServerResponse } from 'node:http';
import { invalidRequest, Problem } from '@waypost/problems';
import jsonc from 'jsonc-parser';
import { textOf } from './body-text.js';
import { readBody } from './request-body.js';

export interface JsonLimits {
  maxJsonBytes: number;
  maxNesting: number;
  bodyIdleTimeout: number;
}

export const LONGEST_JSON_BODY_MS = 300_000;

/** A JSON body within its limits: the text, for callers that care about its digits, and its value. */
export async function readJsonText(
  response: ServerResponse,
  limits: JsonLimits,
): Promise<{ text: string; value: unknown }> {
  const { 'content-type': type = 'application/json', 'content-encoding': encoding = 'identity' } = response.req.headers;
  if (!/^application\/([\w.-]+\+)?json\s*(;|$)/i.test(type)) {
    throw new Problem(415, 'UNSUPPORTED_MEDIA_TYPE', 'Header content-type must be application/json.');
  }
  if (encoding.toLowerCase() !== 'identity') {
    throw new Problem(415, 'UNSUPPORTED_CONTENT_ENCODING', 'Header content-encoding must be identity, or left out.');
  }

  const chunks: Buffer[] = [];
  const bodyLimits = { maxBytes: limits.maxJsonBytes, idleMs: limits.bodyIdleTimeout, totalMs: LONGEST_JSON_BODY_MS };
  for await (const chunk of readBody(response, bodyLimits)) chunks.push(chunk);
  const text = textOf(Buffer.concat(chunks), type);
  if (nestsDeeperThan(limits.maxNesting, text)) {
    throw invalidRequest(`The body nests deeper than the limit of ${limits.maxNesting} levels.`);
  }
  try {
    return { text, value: JSON.parse(text) };
  } catch {
    throw invalidRequest(text.trim() ? `The body is not valid JSON${placeOfFault(text)}.` : 'The body is empty.');
  }
}

/** The built-in parser rarely gives a position, and quotes the body instead. */
function placeOfFault(json: string): string {
  let place = '';
  const onError = (_code: unknown, _offset: number, _length: number, line: number, column: number): void => {
    place ||= ` at line ${line + 1}, column ${column + 1}`;
  };
  try {
    jsonc.visit(json, { onError }, { disallowComments: true });
  } catch {
    // Recovering from faults can nest without bound, and by then the first one is known.
  }
  return place;
}

function nestsDeeperThan(limit: number, json: string): boolean {
  let depth = 0;
  let inString = false;
  for (let index = 0; index < json.length; index++) {
    const character = json[index];
    if (character === '"') inString = !inString;
    else if (inString) index += character === '\\' ? 1 : 0;
    else if (character === ']' || character === '}') depth--;
    else if ((character === '[' || character === '{') && ++depth > limit) return true;
  }
  return false;
}
