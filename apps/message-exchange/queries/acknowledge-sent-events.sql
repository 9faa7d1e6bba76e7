WITH sent AS (
        SELECT mailbox_id, message_id FROM outbound_message WHERE event_order = ANY ($1) AND coalesce(event_id, left(encode(sha256(
  int8send(mailbox_id) || uuid_send(message_id) || timestamptz_send(sent_at)), 'hex'), 32)::uuid) = ANY ($2)
        ORDER BY mailbox_id, message_id FOR UPDATE
      )
      UPDATE outbound_message m SET event_order = NULL FROM sent
      WHERE (m.mailbox_id, m.message_id) = (sent.mailbox_id, sent.message_id)
