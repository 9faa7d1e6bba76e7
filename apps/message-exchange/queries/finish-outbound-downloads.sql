WITH 
    target AS (
      SELECT m.mailbox_id AS owner, m.message_id AS id, m.status AS was, subject, name FROM json_to_recordset($1) AS given ("bpId" text, "messageId" uuid, subject text, name text), outbound_message m
    WHERE m.message_id = "messageId" AND m.mailbox_id = (SELECT id FROM mailbox_name box WHERE box.bp_id = "bpId") AND downloaded_at IS NULL AND download_started
    ORDER BY m.mailbox_id, m.message_id FOR UPDATE OF m
    ), changed AS (
      UPDATE outbound_message m SET downloaded_at = now(), downloaded_by = subject, downloaded_by_name = name,
    receipt_due_at = now() + (coalesce($2::jsonb -> 'types' ->> m.message_type, $2::jsonb ->> 'usual'))::float8 * interval '1 millisecond', status = CASE WHEN m.status IN ('WAITING', 'OVERDUE', 'UNKNOWN', 'EXPIRED') AND m.download_started AND NOT m.downloaded_at IS NOT NULL THEN 'DOWNLOADED' ELSE m.status END FROM target WHERE m.mailbox_id = target.owner AND m.message_id = target.id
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
    ) SELECT status FROM moved
