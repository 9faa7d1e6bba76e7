SELECT m.message_id AS "messageId", m.message_type AS "messageType", m.content_type AS "contentType", m.partner_topic AS "partnerTopic", m.partner_external_reference AS "partnerExternalReference", m.size::float8 AS "size", encode(m.sha256, 'hex') AS "sha256", m.status AS "status", m.downloaded_at AS "downloadedAt", m.answered_at AS "answeredAt", m.reason AS "reason", m.erased_at AS "erasedAt", m.download_started AS "downloadStarted", m.asked_bytes::float8 AS "askedBytes", m.expires_at AS "expiresAt", m.payload_key AS "key", m.topic_name AS "topicName", m.group_id AS "groupId",
    'outbound' AS direction, (SELECT bp_id FROM mailbox_name WHERE id = m.mailbox_id) AS "bpId", m.sent_at AS "storedAt",
    concat_ws('_', (extract(epoch FROM m.sent_at) * 1000000)::bigint, m.message_id, m.mailbox_id) AS cursor FROM outbound_message m
    WHERE message_id = $1 AND status <> 'FORGOTTEN'
      AND m.mailbox_id = (SELECT id FROM mailbox_name box WHERE box.bp_id = $2)
