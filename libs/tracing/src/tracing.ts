import { exportChoiceOf } from './export-choice.js';
import type { Span, TracedService, Tracer } from './tracer.js';

/** Unset while tracing is off, so that `tracer?.start(…)` does not even build its argument. */
export let tracer: Tracer | undefined;

/** A fault in OpenTelemetry's variables does not stop the service, since a platform may set them for all its pods. */
export async function startTracing(service: TracedService): Promise<void> {
  const { protocol, fault } = exportChoiceOf(process.env);
  if (fault) service.warn(`no traces are sent, because ${fault}`);
  if (protocol) tracer = (await import('./sdk-tracer.js')).sdkTracer(service, protocol);
}

export async function stopTracing(): Promise<void> {
  await tracer?.stop();
}

/** Ends the span, if there is one, when the work has ended. */
export function inSpan<Result>(span: Pick<Span, 'end'> | undefined, work: Promise<Result>): Promise<Result> {
  if (span)
    work.then(
      () => span.end(),
      (error: unknown) => span.end({ failure: failureOf(error) }),
    );
  return work;
}

function failureOf(error: unknown): string {
  if (!(error instanceof Error)) return 'Error';
  return 'code' in error && typeof error.code === 'string' ? error.code : error.name;
}
