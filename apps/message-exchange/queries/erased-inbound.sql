SELECT "bpId", "messageId" FROM json_to_recordset($1) AS given ("bpId" text, "messageId" uuid), LATERAL (
      SELECT erased_at FROM inbound_message m WHERE message_id = "messageId" AND m.bp_id = "bpId" LIMIT 1) m
    WHERE erased_at IS NOT NULL
