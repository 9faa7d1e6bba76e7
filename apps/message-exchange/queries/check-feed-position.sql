SELECT name, NOT EXISTS (
        SELECT FROM feed_gap gap WHERE feed = 'feed' AND $1 BETWEEN gap.first_position AND gap.last_position)
      AND CASE WHEN $1 <= (SELECT coalesce(max(position), 0) FROM feed_entry) THEN true
        ELSE $1 <= (SELECT last_position FROM feed WHERE id) END AS reached
    FROM feed_name WHERE feed = 'feed'
