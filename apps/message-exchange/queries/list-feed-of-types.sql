SELECT found.* FROM unnest($4::text[]) wanted, LATERAL (
  SELECT e.position AS "position", e.announced_at AS "announcedAt", e.event_id AS "eventId", e.bp_id AS "bpId", e.scan_status AS "scanStatus", m.message_id AS "messageId", m.message_type AS "messageType", m.content_type AS "contentType", m.partner_topic AS "partnerTopic", m.partner_external_reference AS "partnerExternalReference", m.size::float8 AS "size", encode(m.sha256, 'hex') AS "sha256", m.traceparent AS "traceparent", m.received_at AS "receivedAt"
  FROM (SELECT * FROM feed_entry WHERE (message_type, position) > (wanted, $2) AND message_type <= wanted AND $3::text IS NULL) e,
    LATERAL (SELECT * FROM inbound_message WHERE message_id = e.message_id LIMIT 1) m
  WHERE (NOT swept AND (expires_at IS NULL OR expires_at > now() OR coalesce(feed_positions[1] > (
  SELECT min(position) FROM relay WHERE event IN ('received', 'received_avro') AND configured), false))) AND NOT ($5 AND answered_at IS NOT NULL) ORDER BY e.message_type, e.position LIMIT $1) found ORDER BY position LIMIT $1
