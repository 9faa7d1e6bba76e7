// When a message row `m` may be listed and downloaded. Reads and the sweep share these, so they cannot disagree.

const configuredRelay = (event: string): string => `FROM relay WHERE event = '${event}' AND configured`;

export const INBOUND_EVENT_WAITS = `coalesce(m.feed_positions[1] > (SELECT position ${configuredRelay('received')}), false)`;
export const OUTBOUND_EVENT_WAITS = `(m.event_order IS NOT NULL AND EXISTS (SELECT ${configuredRelay('sent')}))`;

/** A message that waits for its scan has no expiry time. */
export const INBOUND_AVAILABLE = `(NOT m.swept AND (m.expires_at IS NULL OR m.expires_at > now() OR ${INBOUND_EVENT_WAITS}))`;
export const OUTBOUND_AVAILABLE = `(NOT m.swept AND (m.expires_at > now() OR ${OUTBOUND_EVENT_WAITS}))`;

export const milliseconds = (parameter: string): string => `${parameter}::float8 * interval '1 millisecond'`;
