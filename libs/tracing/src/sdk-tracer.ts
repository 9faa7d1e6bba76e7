import { hostname } from 'node:os';
import { diag, DiagLogLevel, ROOT_CONTEXT, SpanKind, SpanStatusCode, trace, type Context } from '@opentelemetry/api';
import { globalErrorHandler, parseTraceParent, setGlobalErrorHandler } from '@opentelemetry/core';
import { OTLPTraceExporter as JsonExporter } from '@opentelemetry/exporter-trace-otlp-http';
import { OTLPTraceExporter as ProtobufExporter } from '@opentelemetry/exporter-trace-otlp-proto';
import { defaultResource, detectResources, envDetector, resourceFromAttributes } from '@opentelemetry/resources';
import { BatchSpanProcessor, NodeTracerProvider } from '@opentelemetry/sdk-trace-node';
import type { Protocol } from './export-choice.js';
import type { SpanStart, TracedService, Tracer } from './tracer.js';

const WARNING_PAUSE_MS = 60_000;
const KINDS = {
  internal: SpanKind.INTERNAL,
  server: SpanKind.SERVER,
  producer: SpanKind.PRODUCER,
  consumer: SpanKind.CONSUMER,
};

/** Only this file imports OpenTelemetry, and it is loaded only when there is an endpoint. */
export function sdkTracer({ name, version, warn }: TracedService, protocol: Protocol): Tracer {
  let report = warn;
  const complain = (message: string): void => report(`OpenTelemetry: ${message}`);
  diag.setLogger(
    { error: complain, warn: complain, info: complain, debug: complain, verbose: complain },
    DiagLogLevel.WARN,
  );
  setGlobalErrorHandler((error) => complain(`spans were not sent (${causeOf(error)})`));

  const own = resourceFromAttributes({ 'service.name': name, 'service.version': version, 'host.name': hostname() });
  const provider = new NodeTracerProvider({
    resource: defaultResource()
      .merge(own)
      .merge(detectResources({ detectors: [envDetector] })),
    spanProcessors: [new BatchSpanProcessor(protocol === 'http/json' ? new JsonExporter() : new ProtobufExporter())],
  });
  // Each complaint about a variable has been logged by now. Those about the collector would repeat with every batch.
  report = seldom(warn);

  const sdk = provider.getTracer('waypost', version);
  return {
    start({ name, kind, parent, attributes }) {
      const span = sdk.startSpan(name, { kind: KINDS[kind], attributes }, contextOf(parent));
      const { traceId, spanId, traceFlags } = span.spanContext();
      return {
        traceparent: `00-${traceId}-${spanId}-${traceFlags.toString(16).padStart(2, '0')}`,
        end({ name, attributes, failure } = {}) {
          if (name) span.updateName(name);
          if (attributes) span.setAttributes(attributes);
          if (failure) span.setAttribute('error.type', failure).setStatus({ code: SpanStatusCode.ERROR });
          span.end();
        },
      };
    },
    stop: () => provider.shutdown().catch(globalErrorHandler),
  };
}

function contextOf(traceparent: SpanStart['parent']): Context {
  const parent = traceparent && parseTraceParent(traceparent);
  return parent ? trace.setSpanContext(ROOT_CONTEXT, { ...parent, isRemote: true }) : ROOT_CONTEXT;
}

function causeOf(error: string | { message?: string; code?: string | number }): string {
  if (typeof error === 'string') return error;
  // Node would quote the header, which is often a credential.
  if (error.code === 'ERR_INVALID_HTTP_TOKEN') return 'OTEL_EXPORTER_OTLP_HEADERS must be written as name=value';
  return [error.code, error.message].filter(Boolean).join(' ');
}

function seldom(warn: (message: string) => void): (message: string) => void {
  let last = -Infinity;
  return (message) => {
    if (performance.now() - last < WARNING_PAUSE_MS) return;
    last = performance.now();
    warn(message);
  };
}
