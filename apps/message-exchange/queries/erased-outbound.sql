SELECT "bpId", "messageId" FROM json_to_recordset($1) AS given ("bpId" text, "messageId" uuid), LATERAL (
      SELECT erased_at FROM outbound_message m WHERE message_id = "messageId" AND m.mailbox_id = (SELECT id FROM mailbox_name box WHERE box.bp_id = "bpId") LIMIT 1) m
    WHERE erased_at IS NOT NULL
