import type { KafkaRecord } from './event-publisher.js';

export interface CloudEvent {
  /** The same each time that the event is delivered. */
  id: string;
  type: string;
  time: Date;
  /** Events with one key keep their order. */
  key: string;
  traceparent: string | null;
  data: object;
}

/** CloudEvents' binary mode: the attributes travel as headers, and the value is the data alone. */
export function toRecord({ id, type, time, key, traceparent, data }: CloudEvent, service: string): KafkaRecord {
  const headers = {
    ce_specversion: '1.0',
    ce_id: id,
    ce_type: type,
    ce_source: `/waypost/${service}`,
    ce_time: time.toISOString(),
    'content-type': 'application/json',
    ...(traceparent && { traceparent, ce_traceparent: traceparent }),
  };
  return { key, partitionKey: key, value: JSON.stringify(data), headers };
}
