SELECT count(*)::int AS size, coalesce(extract(epoch FROM now() - min(announced_at)), 0)::float8 AS age FROM feed_entry WHERE position > (SELECT position FROM relay WHERE event = 'received')
