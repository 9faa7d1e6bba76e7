SELECT count(*)::int AS size, coalesce(extract(epoch FROM now() - min(sent_at)), 0)::float8 AS age FROM outbound_message WHERE event_order IS NOT NULL
