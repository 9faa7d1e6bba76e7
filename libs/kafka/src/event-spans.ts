import { tracer, type Span } from '@waypost/tracing';

interface Traced {
  headers: Record<string, string>;
}

/**
 * Starts a span for each record that belongs to a trace, and makes that span the record's `traceparent`.
 * `ce_traceparent` keeps naming the request that caused the event, as CloudEvents asks.
 */
export function startSendSpans(topic: string, records: Traced[]): Pick<Span, 'end'> {
  const spans = records.flatMap(({ headers }) => {
    if (!tracer || !headers.traceparent) return [];
    const attributes = attributesOf('send', topic);
    const span = tracer.start({ name: `send ${topic}`, kind: 'producer', parent: headers.traceparent, attributes });
    headers.traceparent = span.traceparent;
    return [span];
  });
  return { end: (outcome) => spans.forEach((span) => span.end(outcome)) };
}

export function startProcessSpan(
  { topic, groupId }: { topic: string; groupId: string },
  { headers, partition, offset }: { headers: Record<string, unknown>; partition: number; offset: string },
): Span | undefined {
  return tracer?.start({
    name: `process ${topic}`,
    kind: 'consumer',
    parent: typeof headers.traceparent === 'string' ? headers.traceparent : undefined,
    attributes: {
      ...attributesOf('process', topic),
      'messaging.consumer.group.name': groupId,
      'messaging.destination.partition.id': String(partition),
      'messaging.kafka.offset': Number(offset),
    },
  });
}

function attributesOf(operation: 'send' | 'process', topic: string): Record<string, string> {
  return {
    'messaging.system': 'kafka',
    'messaging.operation.name': operation,
    'messaging.operation.type': operation,
    'messaging.destination.name': topic,
  };
}
