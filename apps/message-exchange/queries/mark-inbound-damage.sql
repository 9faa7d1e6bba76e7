UPDATE inbound_message m SET damaged = $3 WHERE m.bp_id = $1 AND message_id = $2
