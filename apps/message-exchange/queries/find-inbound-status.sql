SELECT m.message_id AS "messageId", m.message_type AS "messageType", m.content_type AS "contentType", m.partner_topic AS "partnerTopic", m.partner_external_reference AS "partnerExternalReference", m.size::float8 AS "size", encode(m.sha256, 'hex') AS "sha256", m.status AS "status", m.downloaded_at AS "downloadedAt", m.answered_at AS "answeredAt", m.reason AS "reason", m.erased_at AS "erasedAt", m.download_started AS "downloadStarted", m.asked_bytes::float8 AS "askedBytes", m.expires_at AS "expiresAt", m.payload_key AS "key", m.scan_status AS "scanStatus", m.threat AS "threat",
    'inbound' AS direction, m.bp_id AS "bpId", m.received_at AS "storedAt",
    concat_ws('_', (extract(epoch FROM m.received_at) * 1000000)::bigint, m.message_id, 0::bigint) AS cursor FROM inbound_message m
    WHERE message_id = $1 AND status <> 'FORGOTTEN'
      AND ($2::text IS NULL OR bp_id = $2)
