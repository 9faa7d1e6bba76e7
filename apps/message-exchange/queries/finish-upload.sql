WITH finished AS (UPDATE resumable_upload SET finished = true WHERE id = $1 RETURNING id)
  DELETE FROM upload_part WHERE upload_id = (SELECT id FROM finished)
