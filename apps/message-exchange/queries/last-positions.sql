SELECT bp_id AS mailbox, (SELECT max(position) FROM outbound_message WHERE mailbox_id = id AND NOT swept) AS head
  FROM mailbox_name WHERE bp_id = ANY ($1)
  UNION ALL SELECT '', max(position) FROM feed_entry
  UNION ALL SELECT chr(10), max(position) FROM status_change
