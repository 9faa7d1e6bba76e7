WITH 
    target AS (
      SELECT m.mailbox_id AS owner, m.message_id AS id, m.status AS was FROM (SELECT mailbox_id AS holder, message_id AS listed FROM outbound_status WHERE receipt_due_at <= now() ORDER BY receipt_due_at LIMIT 500) due,
    outbound_message m WHERE m.mailbox_id = holder AND m.message_id = listed AND (m.status IN ('DOWNLOADED') AND NOT m.erased_at IS NOT NULL) FOR UPDATE OF m SKIP LOCKED
    ), changed AS (
      UPDATE outbound_message m SET status = CASE WHEN m.status IN ('DOWNLOADED') AND NOT m.erased_at IS NOT NULL THEN 'UNANSWERED' ELSE m.status END FROM target WHERE m.mailbox_id = target.owner AND m.message_id = target.id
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
