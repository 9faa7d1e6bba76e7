import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Problem } from './problem.js';

const DRAIN_MS = 5000;
/** With much less, a busy replica could not read even one payload of the largest size in that time. */
const STEP_BYTES = 1_048_576;

/** Resolves when the next piece of a refused body may be read. */
export type Turn = (request: IncomingMessage) => Promise<unknown>;

export function sendProblem(request: IncomingMessage, response: ServerResponse, problem: Problem, turn: Turn): void {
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
    endAfterDraining(request, response, turn);
  } else {
    request.resume();
    response.end(body);
  }
}

function hasUnreadBody({ complete, destroyed, headers }: IncomingMessage): boolean {
  return !complete && !destroyed && ('transfer-encoding' in headers || Number(headers['content-length']) > 0);
}

/** Closing a socket that has unread input resets it, and a client that is still sending would lose the answer. */
function endAfterDraining(request: IncomingMessage, response: ServerResponse, turn: Turn): void {
  const timer = setTimeout(() => response.end(), DRAIN_MS);
  response.once('close', () => clearTimeout(timer));
  let sinceTurn = STEP_BYTES;
  // Left to flow, every connection would be read by the megabyte in each round of the event loop.
  request.on('data', ({ length }: Buffer) => {
    if ((sinceTurn += length) < STEP_BYTES) return;
    sinceTurn = 0;
    request.pause();
    void turn(request).then(() => request.resume());
  });
  request.once('end', () => response.end()).resume();
}
