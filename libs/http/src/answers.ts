import type { ServerResponse } from 'node:http';

/** Answers 200 with a text that no cache may keep. It costs a fraction of Express's `send`. */
export function sendText(response: ServerResponse, contentType: string, text: string): void {
  const headers = {
    'content-type': contentType,
    'content-length': Buffer.byteLength(text),
    'cache-control': 'no-store',
  };
  response.writeHead(200, headers).end(text);
}

export function sendCreated(response: ServerResponse): void {
  response.writeHead(201, { 'content-length': 0 }).end();
}
