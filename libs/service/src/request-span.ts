import type { IncomingMessage, ServerResponse } from 'node:http';
import { tracer, type Span } from '@waypost/tracing';
import { givenTraceparentOf, requestIdOf } from './request-identity.js';

const UNTRACED = /^\/(health\/|metrics)/i;
const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;

const spans = new WeakMap<IncomingMessage, Span>();

interface Outcome {
  /** Unset if no route matched. */
  route?: string;
  status: number;
  code?: string;
  messageId?: string;
}

export function startRequestSpan(request: IncomingMessage): void {
  if (!tracer || UNTRACED.test(request.url ?? '')) return;
  spans.set(request, tracer.start({ name: 'HTTP', kind: 'server', parent: givenTraceparentOf(request) }));
}

/** The span has the route, and neither the path nor the query, which may hold a reference. */
export function endRequestSpan(response: ServerResponse, { route, status, code, messageId }: Outcome): void {
  const { method = 'HTTP' } = response.req;
  spans.get(response.req)?.end({
    name: route ? `${method} ${route}` : method,
    attributes: {
      'http.request.method': method,
      'http.route': route,
      'http.response.status_code': status,
      'waypost.request.id': requestIdOf(response),
      'waypost.problem.code': code,
      'waypost.message.id': messageId && UUID.test(messageId) ? messageId.toLowerCase() : undefined,
    },
    failure: status >= 500 ? (code ?? String(status)) : undefined,
  });
}

/** The parent of all that a request causes: its own span, or else the trace context that its caller sent. */
export function traceparentOf(request: IncomingMessage): string | undefined {
  return (tracer && spans.get(request)?.traceparent) ?? givenTraceparentOf(request);
}
