WITH 
    target AS (
      SELECT m.bp_id AS owner, m.message_id AS id, m.status AS was FROM inbound_message m WHERE m.bp_id = $1 AND message_id = $2 AND erased_at IS NULL FOR UPDATE OF m
    ), changed AS (
      UPDATE inbound_message m SET 
    swept = true, payload = NULL, file_name = NULL, traceparent = NULL, expires_at = least(expires_at, now()),
    status = CASE WHEN m.status IN ('WAITING', 'OVERDUE') AND (NOT swept AND (expires_at IS NULL OR expires_at > now() OR coalesce(feed_positions[1] > (
  SELECT min(position) FROM relay WHERE event IN ('received', 'received_avro') AND configured), false))) AND NOT m.download_started THEN 'WITHDRAWN'
WHEN m.status IN ('WAITING', 'OVERDUE') THEN 'EXPIRED'
WHEN m.status IN ('UNANSWERED') THEN 'DOWNLOADED' ELSE m.status END,
    erased_at = now(), reason = NULL,
    scan_due_at = NULL, scan_claim = NULL FROM target WHERE m.bp_id = target.owner AND m.message_id = target.id
      RETURNING m.message_id, m.message_type, m.status, m.reason, m.size, m.payload_key, was, m.bp_id AS partner
        , m.feed_positions, m.scan_status
    ), moved AS (
      SELECT *, row_number() OVER () AS n FROM changed WHERE status <> was
    ), counter AS (
      UPDATE status_feed SET last_position = last_position + (SELECT count(*) FROM moved)
      WHERE id AND EXISTS (SELECT FROM moved) RETURNING last_position - (SELECT count(*) FROM moved) AS before
    ), listed AS (
      INSERT INTO status_change (position, direction, bp_id, message_id, message_type, status, reason)
      SELECT before + n, 'inbound', partner, message_id, message_type, status, reason FROM moved, counter
    ), tallied AS (
      INSERT INTO tally (bp_id, direction, waiting, overdue, waiting_bytes)
      SELECT partner, 'inbound', sum(((status IN ('WAITING', 'OVERDUE'))::int - (was IN ('WAITING', 'OVERDUE'))::int)), sum(((status = 'OVERDUE')::int - (was = 'OVERDUE')::int)),
        sum(((status IN ('WAITING', 'OVERDUE'))::int - (was IN ('WAITING', 'OVERDUE'))::int) * size)
      FROM moved, counter WHERE status IN ('WAITING', 'OVERDUE') OR was IN ('WAITING', 'OVERDUE') GROUP BY partner ORDER BY partner
      ON CONFLICT (bp_id, direction) DO UPDATE SET waiting = tally.waiting + excluded.waiting,
        overdue = tally.overdue + excluded.overdue, waiting_bytes = tally.waiting_bytes + excluded.waiting_bytes
    ),
    unlisted AS (DELETE FROM feed_entry WHERE position = ANY (ARRAY(SELECT unnest(feed_positions) FROM changed))),
    unresumable AS (DELETE FROM resumable_upload WHERE bp_id = $1 AND message_id = $2 AND EXISTS (SELECT FROM changed)),
    loosened AS (
      INSERT INTO loose_payload (key, abandoned, sweep_after)
      SELECT payload_key, true, now() FROM changed WHERE payload_key IS NOT NULL ON CONFLICT DO NOTHING
    ), audited AS (
      INSERT INTO audit_entry (action, subject, name, direction, bp_id, message_id)
      SELECT 'ERASED', $3, $4, 'inbound', partner, message_id FROM changed WHERE $3::text IS NOT NULL
    )
    SELECT status FROM moved
