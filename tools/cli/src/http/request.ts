import type { ClientRequest, IncomingMessage } from 'node:http';
import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { z } from 'zod';
import { EXIT, exitCodeOf, Failure, usage } from '../failure.js';
import type { Transport } from './transport.js';

/** Longer than a waiting poll, and than a slow registry. */
const SILENCE_MS = 130_000;
/** Not every proxy passes `100 Continue` on. */
const CONTINUE_PATIENCE_MS = 1000;

/** What the services refuse in a header or a query: ASCII control characters other than tab, and two non-characters. */
export const UNSENDABLE = /[^\t -~\x80-\ufffd]/;

export type Values = Record<string, string | undefined>;

export interface Request {
  method?: string;
  headers?: Values;
  /** A function gives a stream, which is sent only once the service has had the chance to refuse it. */
  body?: string | (() => Readable);
}

const TLS_HINTS: [codes: RegExp, hint: string][] = [
  [/SELF_SIGNED|UNABLE_TO_(GET|VERIFY)/, ". Name its CA's certificate in WAYPOST_CA_FILE"],
  [
    /CERTIFICATE_REQUIRED|UNKNOWN_CA|BAD_CERTIFICATE/,
    '. It wants a client certificate that it knows, in WAYPOST_CERT_FILE',
  ],
];

const problem = z.object({ code: z.string(), detail: z.string() });

export function httpUrl(text: string): URL {
  if (!/^https?:\/\//i.test(text) || !URL.canParse(text)) throw usage(`${text} is not an http or https URL.`);
  return new URL(text);
}

export function urlOf(base: string, path: string, query: Values = {}): URL {
  const url = new URL(httpUrl(base).href.replace(/\/+$/, '') + path);
  for (const [name, value] of Object.entries(query)) if (value !== undefined) url.searchParams.set(name, value);
  return url;
}

/** Resolves with the head of the answer, whatever its status. */
export function request(
  transport: Transport,
  url: URL,
  { method = 'GET', headers = {}, body }: Request,
): Promise<IncomingMessage> {
  // With `expect`, Node encodes the head a second time, which only ASCII survives.
  const asksFirst = typeof body === 'function' && Object.values(headers).every((value = '') => /^[ -~]*$/.test(value));
  const given = Object.entries({ ...headers, expect: asksFirst ? '100-continue' : undefined });
  const encoded = given.flatMap(([name, value]): [string, string][] =>
    value === undefined ? [] : [[name, headerValue(name, value)]],
  );
  return new Promise((resolve, reject) => {
    const outgoing = transport.start(url, { method, timeout: SILENCE_MS }, reject);
    for (const [name, value] of encoded) outgoing.setHeader(name, value);
    outgoing.on('timeout', () => outgoing.destroy(new Error(`nothing came for ${SILENCE_MS / 1000} s`)));
    outgoing.on('response', resolve).on('error', (error) => reject(unreachable(url, error)));
    if (typeof body === 'function') streamWhenInvited(outgoing, body, reject);
    else outgoing.end(body === undefined ? undefined : Buffer.from(body));
  });
}

function streamWhenInvited(outgoing: ClientRequest, open: () => Readable, fail: (error: unknown) => void): void {
  const start = (): void => {
    cancel();
    const source = open().on('error', (error) => {
      fail(error);
      outgoing.destroy();
    });
    source.pipe(outgoing).on('close', () => source.destroy());
  };
  const timer = setTimeout(start, outgoing.hasHeader('expect') ? CONTINUE_PATIENCE_MS : 0);
  const cancel = (): void => {
    clearTimeout(timer);
    outgoing.off('continue', start);
  };
  outgoing.on('continue', start).on('close', cancel);
  outgoing.on('response', (response) => {
    cancel();
    response.on('end', () => outgoing.writableFinished || outgoing.destroy());
  });
  outgoing.write(Buffer.alloc(0));
}

function headerValue(name: string, value: string): string {
  if (UNSENDABLE.test(value)) throw usage(`The value for the header ${name} holds a control character.`);
  return Buffer.from(value).toString('latin1');
}

export function unreachable(url: URL, error: unknown): Failure {
  const { message, code = '' } = error as NodeJS.ErrnoException;
  const hint = TLS_HINTS.find(([codes]) => codes.test(code))?.[1] ?? '';
  return new Failure(
    EXIT.unavailable,
    'UNREACHABLE',
    `The connection to ${url.origin} failed: ${message || code}${hint}`,
  );
}

/** Reads a body that nobody needs, so that its connection is free again. */
export function discard(response: IncomingMessage): void {
  response.on('error', () => undefined).resume();
}

export function readText(url: URL, response: IncomingMessage): Promise<string> {
  return text(response).catch((error: unknown) => Promise.reject(unreachable(url, error)));
}

export function parseJson<Body>(body: string, schema: z.ZodType<Body>): Body | undefined {
  try {
    return schema.parse(JSON.parse(body));
  } catch {
    return undefined;
  }
}

/** A gateway gives its reason in the title of a page, as nginx does for a missing client certificate. */
export function reasonInPage(url: URL, body: string): string {
  const title = /<title>([^<]{1,200})</i.exec(body)?.[1];
  return title ? `${url.origin} says: ${title.trim()}.` : `${url.origin} gave no reason.`;
}

export async function refusalOf(url: URL, response: IncomingMessage): Promise<Failure> {
  const { statusCode: status = 0, headers } = response;
  const body = await readText(url, response);
  const { code, detail } = parseJson(body, problem) ?? { code: `HTTP_${status}`, detail: reasonInPage(url, body) };
  const retryAfterSeconds = Number(headers['retry-after']) || undefined;
  const hint = code === 'NOT_FOUND' ? '. Check --url.' : '';
  return new Failure(exitCodeOf(status), code, `${detail} (${status} ${code})${hint}`, { status, retryAfterSeconds });
}
