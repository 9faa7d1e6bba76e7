WITH target AS (
      SELECT m.mailbox_id AS owner, ((NOT swept AND (expires_at > now() OR (event_order IS NOT NULL AND EXISTS (SELECT FROM relay WHERE event = 'sent' AND configured)
  OR avro_event_order IS NOT NULL AND EXISTS (SELECT FROM relay WHERE event = 'sent_avro' AND configured)))) OR $6 AND NOT swept) AS available,
        date_trunc('milliseconds', greatest(expires_at, kept_until, now())) AS present
      FROM outbound_message m WHERE m.mailbox_id = (SELECT id FROM mailbox_name box WHERE box.bp_id = $1) AND message_id = $2 FOR UPDATE OF m
    ), extended AS (
      UPDATE outbound_message m SET kept_until = $3, expires_at = CASE WHEN expires_at IS NOT NULL THEN $3::timestamptz END
      FROM target WHERE m.mailbox_id = owner AND message_id = $2 AND available AND present < $3
      RETURNING message_id
    ), audited AS (
      INSERT INTO audit_entry (action, subject, name, direction, bp_id, message_id, until)
      SELECT 'EXTENDED', $4, $5, 'outbound', $1, message_id, $3 FROM extended WHERE $4::text IS NOT NULL
    )
    SELECT CASE WHEN NOT available THEN 'gone' WHEN $3 < present THEN 'earlier' ELSE 'kept' END AS outcome FROM target
