WITH 
    target AS (
      SELECT m.mailbox_id AS owner, m.message_id AS id, m.status AS was, subject, name, outcome, given.reason AS why, given.sha256 IS NOT NULL AS confirms FROM json_to_recordset($1) AS given ("bpId" text, "messageId" uuid, subject text, name text, outcome text, reason text, sha256 text), outbound_message m
    WHERE m.message_id = "messageId" AND m.mailbox_id = (SELECT id FROM mailbox_name box WHERE box.bp_id = "bpId") AND CASE outcome WHEN 'ACKNOWLEDGED' THEN (m.status IN ('DOWNLOADED', 'UNANSWERED', 'UNKNOWN') AND NOT m.erased_at IS NOT NULL AND true
 OR m.status IN ('WAITING', 'OVERDUE') AND (NOT swept AND (expires_at > now() OR (event_order IS NOT NULL AND EXISTS (SELECT FROM relay WHERE event = 'sent' AND configured)
  OR avro_event_order IS NOT NULL AND EXISTS (SELECT FROM relay WHERE event = 'sent_avro' AND configured)))) AND NOT m.erased_at IS NOT NULL AND true
 OR m.status IN ('WAITING', 'OVERDUE', 'EXPIRED') AND m.download_started AND NOT m.erased_at IS NOT NULL AND true)
    ELSE (m.status IN ('DOWNLOADED', 'UNANSWERED', 'UNKNOWN') AND NOT m.erased_at IS NOT NULL AND true
 OR m.status IN ('WAITING', 'OVERDUE') AND (NOT swept AND (expires_at > now() OR (event_order IS NOT NULL AND EXISTS (SELECT FROM relay WHERE event = 'sent' AND configured)
  OR avro_event_order IS NOT NULL AND EXISTS (SELECT FROM relay WHERE event = 'sent_avro' AND configured)))) AND NOT m.erased_at IS NOT NULL AND true
 OR m.status IN ('WAITING', 'OVERDUE', 'EXPIRED') AND m.download_started AND NOT m.erased_at IS NOT NULL AND true) END AND (given.sha256 IS NULL OR m.sha256 = decode(given.sha256, 'hex'))
    ORDER BY m.mailbox_id, m.message_id FOR UPDATE OF m
    ), changed AS (
      UPDATE outbound_message m SET status = target.outcome, reason = target.why, answered_at = now(), answered_by = subject, answered_by_name = name,
    digest_confirmed = CASE WHEN confirms THEN true END FROM target WHERE m.mailbox_id = target.owner AND m.message_id = target.id
      RETURNING m.message_id, m.message_type, m.status, m.reason, m.size, m.payload_key, was, (SELECT bp_id FROM mailbox_name WHERE id = m.mailbox_id) AS partner
        
    ), moved AS (
      SELECT *, row_number() OVER () AS n FROM changed WHERE status <> was
    ), counter AS (
      UPDATE status_feed SET last_position = last_position + (SELECT count(*) FROM moved)
      WHERE id AND EXISTS (SELECT FROM moved) RETURNING last_position - (SELECT count(*) FROM moved) AS before
    ), listed AS (
      INSERT INTO status_change (position, direction, bp_id, message_id, message_type, status, reason)
      SELECT before + n, 'outbound', partner, message_id, message_type, status, reason FROM moved, counter
    ), tallied AS (
      INSERT INTO tally (bp_id, direction, waiting, overdue, waiting_bytes)
      SELECT partner, 'outbound', sum(((status IN ('WAITING', 'OVERDUE'))::int - (was IN ('WAITING', 'OVERDUE'))::int)), sum(((status = 'OVERDUE')::int - (was = 'OVERDUE')::int)),
        sum(((status IN ('WAITING', 'OVERDUE'))::int - (was IN ('WAITING', 'OVERDUE'))::int) * size)
      FROM moved, counter WHERE status IN ('WAITING', 'OVERDUE') OR was IN ('WAITING', 'OVERDUE') GROUP BY partner ORDER BY partner
      ON CONFLICT (bp_id, direction) DO UPDATE SET waiting = tally.waiting + excluded.waiting,
        overdue = tally.overdue + excluded.overdue, waiting_bytes = tally.waiting_bytes + excluded.waiting_bytes
    )
    SELECT partner AS "bpId", message_id AS "messageId", status FROM moved
