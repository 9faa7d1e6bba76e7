WITH target AS (SELECT m.mailbox_id AS owner, given.* FROM json_to_recordset($1) AS given ("bpId" text, "messageId" uuid, "askedBytes" bigint), outbound_message m
    WHERE m.message_id = "messageId" AND m.mailbox_id = (SELECT id FROM mailbox_name box WHERE box.bp_id = "bpId") AND NOT swept
    ORDER BY m.mailbox_id, m.message_id FOR UPDATE OF m)
    UPDATE outbound_message m SET download_started = true, asked_bytes = greatest(asked_bytes, "askedBytes")
    FROM target WHERE m.mailbox_id = owner AND m.message_id = "messageId"
    RETURNING "bpId", "messageId"
