DELETE FROM resumable_upload WHERE id = ANY (ARRAY(
    SELECT id FROM resumable_upload WHERE expires_at <= now() ORDER BY expires_at LIMIT 100 FOR UPDATE SKIP LOCKED))
  RETURNING 1
