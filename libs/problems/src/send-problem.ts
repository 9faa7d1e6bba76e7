import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Problem } from './problem.js';

const DRAIN_MS = 5000;

export function sendProblem(request: IncomingMessage, response: ServerResponse, problem: Problem): void {
  const body = Buffer.from(JSON.stringify(problem.toDocument(response.getHeader('x-request-id')?.toString())));
  const unread = hasUnreadBody(request);
  response.writeHead(problem.status, {
    ...problem.headers,
    ...(unread && { connection: 'close' }),
    'content-type': 'application/problem+json',
    'content-length': body.length,
  });
  if (unread) {
    response.write(body);
    endAfterDraining(request, response);
  } else {
    request.resume();
    response.end(body);
  }
}

function hasUnreadBody({ complete, destroyed, headers }: IncomingMessage): boolean {
  return !complete && !destroyed && ('transfer-encoding' in headers || Number(headers['content-length']) > 0);
}

/** Closing a socket that has unread input resets it, and a client that is still sending would lose the answer. */
function endAfterDraining(request: IncomingMessage, response: ServerResponse): void {
  const timer = setTimeout(() => response.end(), DRAIN_MS);
  response.once('close', () => clearTimeout(timer));
  request.once('end', () => response.end()).resume();
}
