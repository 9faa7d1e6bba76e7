import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { Duplex } from 'node:stream';
import { ExpressAdapter } from '@nestjs/platform-express';
import { noteRequest, takeTurnToDiscard } from '@waypost/concurrency';
import { sendText, WithStatus, type InputLimits } from '@waypost/http';
import { answerClientError, commonProblem, sendProblem } from '@waypost/problems';
import type { Express, Response } from 'express';
import { belowContextPath } from './context-path.js';
import { messageClassesFor } from './express-prototypes.patch.js';
import { assignRequestId } from './request-identity.js';
import { recordRequest } from './request-record.js';
import { startRequestSpan } from './request-span.js';

const MAX_HEADER_BYTES = 65_536;
/** Longer than a load balancer's usual 60 s, so that it never picks a connection that is just closing. */
const KEEP_ALIVE_MS = 75_000;
const EXTRA_SLASHES = /(?<=[^/])\/{2,}$/;

export interface HttpOptions {
  /** The longest that a request's body may take to arrive. */
  longestRequestMs: number;
  /** Logs reads that went as expected at debug level only. */
  quietReads: boolean;
  inputLimits: InputLimits;
}

/** Express, on a server that suits large uploads, long polls and a load balancer. */
export class HttpAdapter extends ExpressAdapter {
  constructor(
    private readonly httpOptions: HttpOptions,
    private readonly contextPath: string,
  ) {
    super();
    this.getInstance<Express>().disable('x-powered-by').disable('etag').locals.inputLimits = httpOptions.inputLimits;
  }

  /** A handler that names its content type gets exactly that, where Express would add a charset. */
  override reply(response: Response, body: unknown, status?: number): void {
    const type = response.getHeader('content-type');
    if (body === undefined) response.end();
    else if (body instanceof WithStatus) super.reply(response, body.body, body.status);
    else if (typeof type !== 'string') super.reply(response, body, status);
    else sendText(response, type, typeof body === 'string' ? body : JSON.stringify(body));
  }

  override initHttpServer(): void {
    const express = this.getInstance<Express>();
    const handle = (request: IncomingMessage, response: ServerResponse): void => {
      const startedAt = performance.now();
      response.on('close', () => recordRequest(response, startedAt, this.httpOptions.quietReads));
      assignRequestId(request, response);
      startRequestSpan(request);
      noteRequest();
      if (request.url?.includes('//'))
        request.url = request.url.replace(/^[^?]*/, (path) => path.replace(EXTRA_SLASHES, '/'));
      if (this.contextPath === '' || this.enterContextPath(request, response)) express(request, response);
    };
    const limits = {
      maxHeaderSize: MAX_HEADER_BYTES,
      keepAliveTimeout: KEEP_ALIVE_MS,
      headersTimeout: 60_000,
      // Node looks for overdue requests only this often.
      connectionsCheckingInterval: 1000,
      requestTimeout: this.httpOptions.longestRequestMs + 60_000,
    };
    const server: Server = createServer({ ...limits, ...messageClassesFor(express) }, handle);
    // With a listener here, Node leaves `100 Continue` to whoever reads the body.
    server.on('checkContinue', handle);
    server.on('checkExpectation', (request: IncomingMessage, response: ServerResponse) => {
      sendProblem(request, response, commonProblem('EXPECTATION_FAILED'), takeTurnToDiscard);
    });
    server.on('clientError', onClientError);
    this.httpServer = server;
  }

  /** Takes the prefix off, or refuses a request that lacks it. */
  private enterContextPath(request: IncomingMessage, response: ServerResponse): boolean {
    const url = belowContextPath(request.url ?? '', this.contextPath);
    const detail = `There is no such route. All but health and metrics are below ${this.contextPath}.`;
    if (url === undefined) sendProblem(request, response, commonProblem('NOT_FOUND', detail), takeTurnToDiscard);
    else Object.assign(request, { originalUrl: request.url, url });
    return url !== undefined;
  }
}

function onClientError(error: NodeJS.ErrnoException, socket: Duplex & { _httpMessage?: ServerResponse | null }): void {
  // Writing into an answer that is under way would corrupt it.
  if (socket.writable && !socket._httpMessage?.headersSent) answerClientError(error, socket, MAX_HEADER_BYTES);
  else socket.destroy();
}
