// When a message may be listed and downloaded. Reads and the sweep share these conditions, so they cannot disagree.

const isConfigured = (event: string): string => `EXISTS (SELECT FROM relay WHERE event = '${event}' AND configured)`;

export const INBOUND_EVENT_WAITS = `coalesce(feed_positions[1] > (
  SELECT min(position) FROM relay WHERE event IN ('received', 'received_avro') AND configured), false)`;
export const OUTBOUND_EVENT_WAITS = `(event_order IS NOT NULL AND ${isConfigured('sent')}
  OR avro_event_order IS NOT NULL AND ${isConfigured('sent_avro')})`;

export const INBOUND_AVAILABLE = `(NOT swept AND (expires_at IS NULL OR expires_at > now() OR ${INBOUND_EVENT_WAITS}))`;
export const OUTBOUND_AVAILABLE = `(NOT swept AND (expires_at > now() OR ${OUTBOUND_EVENT_WAITS}))`;
