SELECT name, NOT EXISTS (
        SELECT FROM feed_gap gap WHERE feed = 'status_feed' AND $1 BETWEEN gap.first_position AND gap.last_position)
      AND CASE WHEN $1 <= (SELECT coalesce(max(position), 0) FROM status_change) THEN true
        ELSE $1 <= (SELECT last_position FROM status_feed WHERE id) END AS reached
    FROM feed_name WHERE feed = 'status_feed'
