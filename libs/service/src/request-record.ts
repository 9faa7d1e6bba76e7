import type { ServerResponse } from 'node:http';
import { headerValueText } from '@waypost/http';
import { tracer } from '@waypost/tracing';
import { Histogram } from 'prom-client';
import { log } from './log.js';
import { givenTraceparentOf, requestIdOf } from './request-identity.js';
import { endRequestSpan, traceparentOf } from './request-span.js';

const durations = new Histogram({
  name: 'http_request_duration_seconds',
  help: 'Time from the request head to the end of the answer.',
  labelNames: ['method', 'route', 'status'],
  buckets: [0.001, 0.005, 0.025, 0.1, 0.25, 1, 2.5, 10, 60, 300],
});

/** Not a real status: nginx's way of recording that the client left before the answer was whole. */
const CLIENT_LEFT = 499;
const LONGEST_LOGGED_ID = 1024;
const OPERATION_ROUTE = /^\/(health\/|metrics)/;

/**
 * What Express, the guards and the handlers leave on a request. A handler may name the partner as `locals.bpId`.
 * One that gives out a payload names it as `locals.messageId`, and its request is always logged.
 */
interface Handled {
  route?: { path: string };
  originalUrl?: string;
  params?: { bpId?: string; messageId?: string };
  user?: { subject?: string };
  res?: { locals?: { code?: string; bpId?: string; messageId?: string } };
}

/** Counts, traces and logs a request that has ended. Labels come from the route table, never from the client. */
export function recordRequest(response: ServerResponse, startedAt: number, quietReads: boolean): void {
  const request: ServerResponse['req'] & Handled = response.req;
  const milliseconds = performance.now() - startedAt;
  const status = response.writableEnded || response.statusCode >= 400 ? response.statusCode : CLIENT_LEFT;
  const route = request.route?.path ?? 'unmatched';
  const method = request.route ? request.method : 'any';
  durations.observe({ method, route, status }, milliseconds / 1000);

  const { code, messageId, bpId = request.params?.bpId } = request.res?.locals ?? {};
  if (tracer)
    endRequestSpan(response, {
      route: request.route?.path,
      status,
      code,
      messageId: messageId ?? request.params?.messageId,
    });
  const routine = quietReads && !messageId && request.method === 'GET' && (status < 400 || code === 'NO_NEXT_MESSAGE');
  const level = (routine && !givenTraceparentOf(request)) || OPERATION_ROUTE.test(route) ? 'debug' : 'info';
  if (!log.isLevelEnabled(level)) return;
  const path = (request.originalUrl ?? request.url)?.split('?', 1)[0];
  const partner = bpId ?? headerValueText(request.headers['bp-id']?.toString() ?? '');
  const entry = {
    requestId: requestIdOf(response),
    traceparent: traceparentOf(request),
    method: request.method,
    path,
    status,
    code,
    bpId: partner.slice(0, LONGEST_LOGGED_ID) || undefined,
    messageId,
    subject: request.user?.subject,
    ms: Math.round(milliseconds),
  };
  log[level](entry, 'request');
}
