/** Spans leave the service, so these never hold a token, a payload, a reference or an error's message. */
export type Attributes = Record<string, string | number | undefined>;

export interface SpanStart {
  name: string;
  kind: 'internal' | 'server' | 'producer' | 'consumer';
  /** A W3C `traceparent`. Without a valid one, the span begins a new trace. */
  parent: string | null | undefined;
  attributes?: Attributes;
}

export interface SpanEnd {
  /** For a span whose name is known only by now. */
  name?: string;
  attributes?: Attributes;
  /** The code or class of what went wrong. */
  failure?: string;
}

export interface Span {
  /** Makes this span the parent of another, in this process or elsewhere. */
  traceparent: string;
  end: (outcome?: SpanEnd) => void;
}

/**
 * Each span names its parent. An ambient context would mislead here, because one statement commits the messages of many
 * requests, and an event is sent later, perhaps by another replica.
 */
export interface Tracer {
  start: (span: SpanStart) => Span;
  /** Sends the spans that still wait. */
  stop: () => Promise<void>;
}

export interface TracedService {
  name: string;
  version: string;
  warn: (message: string) => void;
}
