WITH extended AS (
    UPDATE inbound_message SET expires_at = now() + (coalesce($3::jsonb -> 'types' ->> message_type, $3::jsonb ->> 'usual'))::float8 * interval '1 millisecond' / 2
    WHERE message_id = ANY (ARRAY(
      SELECT message_id FROM inbound_message WHERE message_id = ANY ($2) AND swept IS NOT TRUE AND expires_at - (coalesce($3::jsonb -> 'types' ->> message_type, $3::jsonb ->> 'usual'))::float8 * interval '1 millisecond' / 2 < now()
      ORDER BY bp_id, message_id FOR UPDATE))
  )
  UPDATE relay SET position = greatest(position, $1)
  WHERE event = $5 AND EXISTS (SELECT FROM feed_entry WHERE position = $1 AND event_id = $4)
