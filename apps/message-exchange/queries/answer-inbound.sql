WITH 
    target AS (
      SELECT m.bp_id AS owner, m.message_id AS id, m.status AS was, subject, name, outcome, given.reason AS why, given.sha256 IS NOT NULL AS confirms FROM json_to_recordset($1) AS given ("bpId" text, "messageId" uuid, subject text, name text, outcome text, reason text, sha256 text), inbound_message m
    WHERE m.message_id = "messageId" AND m.bp_id = "bpId" AND CASE outcome WHEN 'ACKNOWLEDGED' THEN (m.status IN ('DOWNLOADED', 'UNANSWERED', 'UNKNOWN') AND NOT m.erased_at IS NOT NULL AND m.scan_status IN ('NOT_SCANNED', 'NO_THREATS_FOUND')
 OR m.status IN ('WAITING', 'OVERDUE') AND (NOT swept AND (expires_at IS NULL OR expires_at > now() OR coalesce(feed_positions[1] > (
  SELECT min(position) FROM relay WHERE event IN ('received', 'received_avro') AND configured), false))) AND NOT m.erased_at IS NOT NULL AND m.scan_status IN ('NOT_SCANNED', 'NO_THREATS_FOUND')
 OR m.status IN ('WAITING', 'OVERDUE', 'EXPIRED') AND m.download_started AND NOT m.erased_at IS NOT NULL AND m.scan_status IN ('NOT_SCANNED', 'NO_THREATS_FOUND'))
    ELSE (m.status IN ('DOWNLOADED', 'UNANSWERED', 'UNKNOWN') AND NOT m.erased_at IS NOT NULL AND m.scan_status IN ('NOT_SCANNED', 'NO_THREATS_FOUND')
 OR m.status IN ('WAITING', 'OVERDUE') AND (NOT swept AND (expires_at IS NULL OR expires_at > now() OR coalesce(feed_positions[1] > (
  SELECT min(position) FROM relay WHERE event IN ('received', 'received_avro') AND configured), false))) AND NOT m.erased_at IS NOT NULL AND m.scan_status IN ('NOT_SCANNED', 'NO_THREATS_FOUND')
 OR m.status IN ('WAITING', 'OVERDUE', 'EXPIRED') AND m.download_started AND NOT m.erased_at IS NOT NULL AND m.scan_status IN ('NOT_SCANNED', 'NO_THREATS_FOUND')) END AND (given.sha256 IS NULL OR m.sha256 = decode(given.sha256, 'hex'))
    ORDER BY m.bp_id, m.message_id FOR UPDATE OF m
    ), changed AS (
      UPDATE inbound_message m SET status = target.outcome, reason = target.why, answered_at = now(), answered_by = subject, answered_by_name = name,
    digest_confirmed = CASE WHEN confirms THEN true END FROM target WHERE m.bp_id = target.owner AND m.message_id = target.id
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
    )
    SELECT partner AS "bpId", message_id AS "messageId", status FROM moved
