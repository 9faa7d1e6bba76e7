WITH extended AS (
    UPDATE inbound_message SET expires_at = now() + $3::float8 * interval '1 millisecond'
    WHERE message_id = ANY (ARRAY(
      SELECT message_id FROM inbound_message WHERE message_id = ANY ($2) AND swept IS NOT TRUE AND expires_at - $3::float8 * interval '1 millisecond' < now()
      ORDER BY bp_id, message_id FOR UPDATE))
  )
  UPDATE relay SET position = greatest(position, $1)
  WHERE event = $5 AND EXISTS (SELECT FROM feed_entry WHERE position = $1 AND event_id = $4)
