UPDATE inbound_message m SET digest_confirmed = true WHERE m.bp_id = $1 AND message_id = $2
