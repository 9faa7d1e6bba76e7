SELECT (poll.ordinality - 1)::int AS n, m.message_id AS "messageId", m.message_type AS "messageType", m.content_type AS "contentType", m.partner_topic AS "partnerTopic", m.partner_external_reference AS "partnerExternalReference", m.topic_name AS "topicName", m.group_id AS "groupId", m.metadata AS "metadata",
      CASE WHEN poll.details THEN m.size::float8 END AS "size", CASE WHEN poll.details THEN m.sent_at END AS "sentAt", CASE WHEN poll.details THEN m.expires_at END AS "expiresAt",
      m.rank = $2::int OR m.metadata_so_far > $3::int AS "fillsPage"
    FROM ROWS FROM (json_to_recordset($1) AS (
      "bpId" text, "lastMessageId" uuid, size int, "cursorMustExist" boolean, details boolean, unanswered boolean,
      "partnerExternalReference" text, "groupId" text, "partnerTopic" text, "topicName" text
    )) WITH ORDINALITY AS poll
    LEFT JOIN LATERAL (SELECT id FROM mailbox_name WHERE bp_id = poll."bpId" LIMIT 1) box ON true
    LEFT JOIN LATERAL (
      SELECT position FROM outbound_message WHERE mailbox_id = box.id AND message_id = poll."lastMessageId" LIMIT 1
    ) cursor ON true
    LEFT JOIN LATERAL (
      SELECT *, row_number() OVER page AS rank, sum(coalesce(octet_length(metadata), 0)) OVER page AS metadata_so_far
      FROM outbound_message m
      WHERE (cursor.position IS NOT NULL OR poll."cursorMustExist" IS NOT TRUE)
        AND m.mailbox_id = box.id AND m.position > coalesce(cursor.position, 0) AND (NOT swept AND (expires_at > now() OR (event_order IS NOT NULL AND EXISTS (SELECT FROM relay WHERE event = 'sent' AND configured)
  OR avro_event_order IS NOT NULL AND EXISTS (SELECT FROM relay WHERE event = 'sent_avro' AND configured))))
        AND (poll.unanswered IS NOT TRUE OR m.answered_at IS NULL)
        AND (poll."partnerExternalReference" IS NULL OR m.partner_external_reference = poll."partnerExternalReference")
 AND (poll."groupId" IS NULL OR m.group_id = poll."groupId")
 AND (poll."partnerTopic" IS NULL OR m.partner_topic = poll."partnerTopic")
 AND (poll."topicName" IS NULL OR m.topic_name = poll."topicName")
      WINDOW page AS (ORDER BY m.position ROWS UNBOUNDED PRECEDING)
      ORDER BY m.position LIMIT least(poll.size, $2::int)
    ) m ON m.metadata_so_far - coalesce(octet_length(m.metadata), 0) <= $3::int
    WHERE m.message_id IS NOT NULL OR (poll."cursorMustExist" AND cursor.position IS NULL)
    ORDER BY poll.ordinality, m.position
