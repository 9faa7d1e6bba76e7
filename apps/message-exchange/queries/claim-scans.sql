UPDATE inbound_message m SET scan_claim = gen_random_uuid(), scan_due_at = now() + 15000 * interval '1 millisecond'
  WHERE message_id = ANY (ARRAY(
    SELECT message_id FROM inbound_message WHERE (payload_key IS NULL) = $2 AND scan_due_at <= now()
    ORDER BY scan_due_at LIMIT $1 FOR UPDATE SKIP LOCKED))
  RETURNING m.message_id AS "messageId", m.size::float8 AS "size", encode(m.sha256, 'hex') AS "sha256", m.payload AS "bytes", m.payload_key AS "key", m.traceparent AS "traceparent", m.bp_id AS "bpId", m.damaged AS "damaged", m.scan_claim AS "scanClaim", m.scan_failures AS "scanFailures"
