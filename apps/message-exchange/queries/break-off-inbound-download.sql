UPDATE inbound_message m SET asked_bytes = CASE WHEN asked_bytes = $3 THEN $4 ELSE greatest(asked_bytes, $4) END
    WHERE m.bp_id = $1 AND message_id = $2 AND asked_bytes IS NOT NULL AND downloaded_at IS NULL
