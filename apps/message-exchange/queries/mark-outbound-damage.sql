UPDATE outbound_message m SET damaged = $3 WHERE m.mailbox_id = (SELECT id FROM mailbox_name box WHERE box.bp_id = $1) AND message_id = $2
