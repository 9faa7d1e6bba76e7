export type { Span } from './tracer.js';
export { inSpan, startTracing, stopTracing, tracer } from './tracing.js';
