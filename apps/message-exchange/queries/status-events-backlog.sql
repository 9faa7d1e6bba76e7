SELECT count(*)::int AS size, coalesce(extract(epoch FROM now() - min(at)), 0)::float8 AS age FROM status_change WHERE position > (SELECT position FROM relay WHERE event = 'status')
