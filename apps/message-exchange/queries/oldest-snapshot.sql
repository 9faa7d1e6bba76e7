SELECT coalesce(max(age(xmin)), 0) AS age FROM (
    SELECT unnest(ARRAY[backend_xmin, backend_xid]) AS xmin FROM pg_stat_activity
    WHERE coalesce(datname, current_database()) = current_database() AND usesysid IS NOT NULL
    UNION ALL SELECT xmin FROM pg_replication_slots) held
