WITH 
    target AS (
      SELECT m.mailbox_id AS owner, m.message_id AS id, m.status AS was FROM outbound_message m WHERE m.mailbox_id = (SELECT id FROM mailbox_name box WHERE box.bp_id = $1) AND message_id = $2 AND (m.status IN ('WAITING', 'OVERDUE') AND (NOT swept AND (expires_at > now() OR (event_order IS NOT NULL AND EXISTS (SELECT FROM relay WHERE event = 'sent' AND configured)
  OR avro_event_order IS NOT NULL AND EXISTS (SELECT FROM relay WHERE event = 'sent_avro' AND configured)))) AND NOT m.download_started) FOR UPDATE OF m
    ), changed AS (
      UPDATE outbound_message m SET 
    swept = true, payload = NULL, file_name = NULL, traceparent = NULL, expires_at = least(expires_at, now()),
    status = CASE WHEN m.status IN ('WAITING', 'OVERDUE') AND (NOT swept AND (expires_at > now() OR (event_order IS NOT NULL AND EXISTS (SELECT FROM relay WHERE event = 'sent' AND configured)
  OR avro_event_order IS NOT NULL AND EXISTS (SELECT FROM relay WHERE event = 'sent_avro' AND configured)))) AND NOT m.download_started THEN 'WITHDRAWN' ELSE m.status END,
    
    metadata = NULL FROM target WHERE m.mailbox_id = target.owner AND m.message_id = target.id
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
    ),
    
    loosened AS (
      INSERT INTO loose_payload (key, abandoned, sweep_after)
      SELECT payload_key, true, now() FROM changed WHERE payload_key IS NOT NULL ON CONFLICT DO NOTHING
    ), audited AS (
      INSERT INTO audit_entry (action, subject, name, direction, bp_id, message_id)
      SELECT 'WITHDRAWN', $3, $4, 'outbound', partner, message_id FROM changed WHERE $3::text IS NOT NULL
    )
    SELECT status FROM moved
