import { createServer, IncomingMessage, ServerResponse, type Server } from 'node:http';
import type { Duplex } from 'node:stream';
import { ExpressAdapter } from '@nestjs/platform-express';
import { answerClientError, Problem, sendProblem } from '@waypost/problems';
import type { Express } from 'express';
import { assignRequestId } from './request-identity.js';
import { recordRequest } from './request-record.js';

const MAX_HEADER_BYTES = 65_536;
/** Longer than a load balancer's usual 60 s, so that it never picks a connection that is just closing. */
const KEEP_ALIVE_MS = 75_000;
const EXTRA_SLASHES = /(?<=[^/])\/{2,}$/;

export interface HttpOptions {
  /** The longest that a request's body may take to arrive. */
  longestRequestMs: number;
  /** Logs reads that went as expected at debug level only. */
  quietReads: boolean;
}

/** Express, on a server that suits large uploads, long polls and a load balancer. */
export class HttpAdapter extends ExpressAdapter {
  constructor(private readonly httpOptions: HttpOptions) {
    super();
    this.getInstance<Express>().disable('x-powered-by').disable('etag');
  }

  override initHttpServer(): void {
    const express = this.getInstance<Express>();
    const handle = (request: IncomingMessage, response: ServerResponse): void => {
      const startedAt = performance.now();
      response.on('close', () => recordRequest(response, startedAt, this.httpOptions.quietReads));
      assignRequestId(request, response);
      if (request.url?.includes('//'))
        request.url = request.url.replace(/^[^?]*/, (path) => path.replace(EXTRA_SLASHES, '/'));
      express(request, response);
    };
    const limits = {
      maxHeaderSize: MAX_HEADER_BYTES,
      keepAliveTimeout: KEEP_ALIVE_MS,
      headersTimeout: 60_000,
      requestTimeout: this.httpOptions.longestRequestMs + 60_000,
    };
    const server: Server = createServer({ ...limits, ...bornWithPrototypesOf(express) }, handle);
    // With a listener here, Node leaves `100 Continue` to whoever reads the body.
    server.on('checkContinue', handle);
    server.on('checkExpectation', (request: IncomingMessage, response: ServerResponse) => {
      sendProblem(request, response, new Problem(417, 'EXPECTATION_FAILED', 'Header expect must be 100-continue.'));
    });
    server.on('clientError', onClientError);
    this.httpServer = server;
  }
}

/**
 * Express swaps the prototype of every request and response, which makes V8 abandon its fast paths for them.
 * Objects that are created with those prototypes are left alone.
 */
function bornWithPrototypesOf(express: Express): {
  IncomingMessage: typeof IncomingMessage;
  ServerResponse: typeof ServerResponse;
} {
  class Request extends IncomingMessage {}
  class Response<In extends IncomingMessage> extends ServerResponse<In> {}
  Object.setPrototypeOf(Request.prototype, express.request);
  Object.setPrototypeOf(Response.prototype, express.response);
  Object.assign(express, { request: Request.prototype, response: Response.prototype });
  return { IncomingMessage: Request, ServerResponse: Response };
}

function onClientError(error: NodeJS.ErrnoException, socket: Duplex & { _httpMessage?: ServerResponse | null }): void {
  // Writing into an answer that is under way would corrupt it.
  if (socket.writable && !socket._httpMessage?.headersSent) answerClientError(error, socket, MAX_HEADER_BYTES);
  else socket.destroy();
}
