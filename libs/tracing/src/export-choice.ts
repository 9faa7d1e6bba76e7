const PROTOCOLS = ['http/protobuf', 'http/json'] as const;
export type Protocol = (typeof PROTOCOLS)[number];

/** With neither member, traces are not wanted. */
interface ExportChoice {
  protocol?: Protocol;
  /** Why traces are wanted, and cannot be sent. */
  fault?: string;
}

/** Reads those of OpenTelemetry's variables that decide whether its SDK is loaded. The SDK reads the others itself. */
export function exportChoiceOf(environment: NodeJS.ProcessEnv): ExportChoice {
  const valueOf = (name: string): string => environment[name]?.trim() ?? '';
  const otlpVariable = (option: string): string =>
    valueOf(`OTEL_EXPORTER_OTLP_TRACES_${option}`)
      ? `OTEL_EXPORTER_OTLP_TRACES_${option}`
      : `OTEL_EXPORTER_OTLP_${option}`;
  const [endpointName, protocolName] = [otlpVariable('ENDPOINT'), otlpVariable('PROTOCOL')];
  const endpoint = valueOf(endpointName);
  const exporters = (valueOf('OTEL_TRACES_EXPORTER').toLowerCase() || 'otlp').split(/\s*,\s*/);
  if (!endpoint || valueOf('OTEL_SDK_DISABLED').toLowerCase() === 'true' || exporters.includes('none')) return {};

  if (!exporters.includes('otlp')) return { fault: 'OTEL_TRACES_EXPORTER must be otlp or none' };
  // Left to the SDK, a malformed endpoint would send the spans to localhost.
  if (!/^https?:\/\//i.test(endpoint) || !URL.canParse(endpoint))
    return { fault: `${endpointName} must be an http or https URL` };
  const wanted = valueOf(protocolName).toLowerCase() || 'http/protobuf';
  const protocol = PROTOCOLS.find((each) => each === wanted);
  return protocol ? { protocol } : { fault: `${protocolName} must be ${PROTOCOLS.join(' or ')}` };
}
