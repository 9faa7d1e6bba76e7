WITH target AS (SELECT m.bp_id AS owner, given.* FROM json_to_recordset($1) AS given ("bpId" text, "messageId" uuid, "askedBytes" bigint), inbound_message m
    WHERE m.message_id = "messageId" AND m.bp_id = "bpId" AND NOT swept
    ORDER BY m.bp_id, m.message_id FOR UPDATE OF m)
    UPDATE inbound_message m SET download_started = true, asked_bytes = greatest(asked_bytes, "askedBytes")
    FROM target WHERE m.bp_id = owner AND m.message_id = "messageId"
    RETURNING "bpId", "messageId"
