WITH locked AS (
    UPDATE feed SET last_position = last_position + json_array_length($1) WHERE id
    RETURNING last_position - json_array_length($1) AS before
  ), 
    target AS (
      SELECT m.bp_id AS owner, m.message_id AS id, m.status AS was, verdict, found, failure, claim, before + ordinality AS place FROM locked, ROWS FROM (json_to_recordset($1) AS ("messageId" uuid, verdict text, found text, failure text, claim uuid)) WITH ORDINALITY AS given,
     inbound_message m WHERE message_id = "messageId" AND scan_status IN ('SCAN_PENDING', 'SCAN_FAILED') AND NOT threat_found AND (NOT swept AND (expires_at IS NULL OR expires_at > now() OR coalesce(feed_positions[1] > (
  SELECT min(position) FROM relay WHERE event IN ('received', 'received_avro') AND configured), false))) ORDER BY m.bp_id, m.message_id FOR UPDATE OF m
    ), changed AS (
      UPDATE inbound_message m SET scan_status = verdict, scan_failure = failure, scan_due_at = NULL, scan_claim = NULL, scan_failures = 0, status = CASE WHEN verdict IN ('THREATS_FOUND', 'SCAN_FAILED') THEN CASE WHEN m.status IN ('WAITING', 'OVERDUE', 'DOWNLOADED', 'UNANSWERED', 'UNKNOWN') THEN 'BLOCKED' ELSE m.status END
  ELSE CASE WHEN m.status IN ('BLOCKED') AND m.downloaded_at IS NOT NULL THEN 'DOWNLOADED'
WHEN m.status IN ('BLOCKED') AND m.tracked THEN 'WAITING'
WHEN m.status IN ('BLOCKED') THEN 'UNKNOWN' ELSE m.status END END,
     threat_found = verdict = 'THREATS_FOUND' OR (threat_found AND verdict <> 'NO_THREATS_FOUND'),
     threat = CASE WHEN verdict <> 'NO_THREATS_FOUND' THEN coalesce(found, threat) END,
     expires_at = greatest(clock_timestamp() + (coalesce($2::jsonb -> 'types' ->> m.message_type, $2::jsonb ->> 'usual'))::float8 * interval '1 millisecond', kept_until),
     feed_positions = place || feed_positions FROM target WHERE m.bp_id = target.owner AND m.message_id = target.id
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
    ), announced AS (
    INSERT INTO feed_entry (position, message_id, bp_id, message_type, scan_status)
    SELECT feed_positions[1], message_id, partner, message_type, scan_status FROM changed
  )
  SELECT claim, ARRAY(SELECT json_build_object('status', status) FROM moved WHERE message_id = id) AS moved
  FROM target
