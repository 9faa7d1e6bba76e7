WITH 
      given AS (
        SELECT * FROM json_to_recordset($1) AS given (
          n int, size bigint, sha256 text, key text, start int,
          "messageId" uuid, "fileName" text, "traceparent" text, "storedBy" text, "storedByName" text, "messageType" text, "contentType" text, "partnerTopic" text, "partnerExternalReference" text, "bpId" text)
      ), input AS (
        SELECT *, substring($2::bytea FROM start FOR CASE WHEN key IS NULL THEN size::int END) AS bytes FROM given
        WHERE key IS NULL OR EXISTS (SELECT FROM loose_payload l WHERE l.key = given.key AND NOT abandoned FOR UPDATE)
      ), locked AS (
    UPDATE feed SET last_position = last_position + CASE WHEN $4 THEN 0 ELSE (SELECT count(*) FROM input) END WHERE id
    RETURNING last_position
  ), inserted AS (
    INSERT INTO inbound_message (bp_id, received_at, scan_status, scan_due_at, expires_at, feed_positions, message_id, file_name, traceparent, stored_by, stored_by_name, message_type, content_type, partner_topic, partner_external_reference, size, sha256, payload_key, payload, status, tracked, download_started)
    SELECT "bpId", clock_timestamp(),
      CASE WHEN $4 THEN 'SCAN_PENDING' ELSE 'NOT_SCANNED' END,
      CASE WHEN $4 THEN now() END,
      CASE WHEN NOT $4 THEN clock_timestamp() + (coalesce($3::jsonb -> 'types' ->> "messageType", $3::jsonb ->> 'usual'))::float8 * interval '1 millisecond' END,
      CASE WHEN $4 THEN '{}' ELSE ARRAY[last_position + 1 - row_number() OVER (ORDER BY n DESC)] END,
      "messageId", "fileName", "traceparent", "storedBy", "storedByName", "messageType", "contentType", "partnerTopic", "partnerExternalReference", size, decode(sha256, 'hex'), key, bytes, 'WAITING', true, false
    FROM input, locked
    ON CONFLICT (message_id) DO NOTHING
    RETURNING message_id, bp_id, message_type, scan_status, feed_positions, payload_key, size
  ), announced AS (
    INSERT INTO feed_entry (position, message_id, bp_id, message_type, scan_status)
    SELECT feed_positions[1], message_id, bp_id, message_type, scan_status FROM inserted WHERE NOT $4
  ), 
  claimed AS (
    DELETE FROM loose_payload WHERE key = ANY (ARRAY(SELECT payload_key FROM inserted WHERE payload_key IS NOT NULL))
  ), 
  tallied AS (
    INSERT INTO tally (bp_id, direction, waiting, waiting_bytes, last_stored_at)
    SELECT bp_id, 'inbound', count(*), sum(size), now() FROM inserted GROUP BY bp_id ORDER BY bp_id
    ON CONFLICT (bp_id, direction) DO UPDATE SET waiting = tally.waiting + excluded.waiting,
      waiting_bytes = tally.waiting_bytes + excluded.waiting_bytes, last_stored_at = excluded.last_stored_at
  )
  SELECT n FROM input WHERE "messageId" IN (SELECT message_id FROM inserted)
