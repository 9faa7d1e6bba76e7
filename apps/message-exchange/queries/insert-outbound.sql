WITH 
      given AS (
        SELECT * FROM json_to_recordset($1) AS given (
          n int, size bigint, sha256 text, key text, start int,
          "messageId" uuid, "fileName" text, "traceparent" text, "storedBy" text, "storedByName" text, "messageType" text, "contentType" text, "partnerTopic" text, "partnerExternalReference" text, "topicName" text, "groupId" text, "metadata" text, "copyOf" uuid, "bpId" text)
      ), input AS (
        SELECT *, substring($2::bytea FROM start FOR CASE WHEN key IS NULL THEN size::int END) AS bytes FROM given
        WHERE key IS NULL OR EXISTS (SELECT FROM loose_payload l WHERE l.key = given.key AND NOT abandoned FOR UPDATE)
      ), locked AS (
    INSERT INTO mailbox (bp_id, last_position)
    SELECT "bpId", count(*) FROM input WHERE (SELECT set_config('lock_timeout', $4, true)) IS NOT NULL
    GROUP BY "bpId" ORDER BY "bpId"
    ON CONFLICT (bp_id) DO UPDATE SET last_position = mailbox.last_position + excluded.last_position
    RETURNING id, bp_id, last_position
  ), placed AS (
    SELECT input.*, id, last_position + 1 - row_number() OVER (PARTITION BY id ORDER BY n DESC) AS position
    FROM input JOIN locked ON bp_id = "bpId" ORDER BY n
  ), inserted AS (
    INSERT INTO outbound_message (mailbox_id, position, sent_at, expires_at, event_order, event_id, avro_event_order, message_id, file_name, traceparent, stored_by, stored_by_name, message_type, content_type, partner_topic, partner_external_reference, topic_name, group_id, metadata, copy_of, size, sha256, payload_key, payload, status, tracked, download_started)
    SELECT id, position, clock_timestamp(), clock_timestamp() + (coalesce($3::jsonb -> 'types' ->> "messageType", $3::jsonb ->> 'usual'))::float8 * interval '1 millisecond',
      CASE WHEN configured THEN nextval('outbound_event_order') END, CASE WHEN configured THEN gen_random_uuid() END,
      CASE WHEN (SELECT configured FROM relay WHERE event = 'sent_avro') THEN nextval('outbound_event_order') END,
      "messageId", "fileName", "traceparent", "storedBy", "storedByName", "messageType", "contentType", "partnerTopic", "partnerExternalReference", "topicName", "groupId", "metadata", "copyOf", size, decode(sha256, 'hex'), key, bytes, 'WAITING', true, false
    FROM (SELECT *, (SELECT configured FROM relay WHERE event = 'sent') FROM placed) placed
    ON CONFLICT (mailbox_id, message_id) DO NOTHING
    RETURNING mailbox_id, position, payload_key
  ), stored AS (
    SELECT n, "bpId" COLLATE "C" AS bp_id, size FROM placed WHERE (id, position) IN (SELECT mailbox_id, position FROM inserted)
  ), 
  claimed AS (
    DELETE FROM loose_payload WHERE key = ANY (ARRAY(SELECT payload_key FROM inserted WHERE payload_key IS NOT NULL))
  ), 
  tallied AS (
    INSERT INTO tally (bp_id, direction, waiting, waiting_bytes, last_stored_at)
    SELECT bp_id, 'outbound', count(*), sum(size), now() FROM stored GROUP BY bp_id ORDER BY bp_id
    ON CONFLICT (bp_id, direction) DO UPDATE SET waiting = tally.waiting + excluded.waiting,
      waiting_bytes = tally.waiting_bytes + excluded.waiting_bytes, last_stored_at = excluded.last_stored_at
  )
  SELECT n FROM stored
