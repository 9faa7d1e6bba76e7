import type { ServerResponse } from 'node:http';
import { streamBody } from './streamed-body.js';

const FITS_SOCKET = 16 * 1024;

/** Answers with a text that no cache may keep. It costs a fraction of Express's `send`. */
export function sendText(response: ServerResponse, contentType: string, text: string): void {
  const headers = {
    'content-type': contentType,
    'content-length': Buffer.byteLength(text),
    'cache-control': 'no-store',
  };
  response.writeHead(response.statusCode, headers);
  // A server that stops takes an ended answer for a sent one, so a long one ends only once the socket has it.
  if (text.length > FITS_SOCKET) response.write(text, () => response.end());
  else response.end(text);
}

/** What a handler returns when its status depends on the answer. */
export class WithStatus<Body> {
  constructor(
    readonly status: number,
    readonly body: Body,
  ) {}
}

/**
 * Answers with a JSON array whose elements arrive in texts of one or more, at the caller's pace. A failure after the
 * first text cuts the connection, so that no caller takes a part for the whole.
 */
export async function sendJsonArray(
  response: ServerResponse,
  texts: AsyncGenerator<string>,
  idleMs: number,
): Promise<void> {
  const first = await texts.next();
  response.writeHead(200, { 'content-type': 'application/json; charset=utf-8', 'cache-control': 'no-store' });
  await streamBody(response, idleMs, async (write) => {
    await write(first.done ? '[' : `[${first.value}`);
    for await (const text of texts) await write(`,${text}`);
    await write(']');
  });
}
