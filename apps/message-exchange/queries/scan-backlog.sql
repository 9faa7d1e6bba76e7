SELECT count(*)::int AS size, coalesce(extract(epoch FROM now() - min(received_at)), 0)::float8 AS age FROM inbound_message WHERE scan_due_at IS NOT NULL
