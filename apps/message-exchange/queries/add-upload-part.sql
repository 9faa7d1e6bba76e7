WITH grown AS (
    UPDATE resumable_upload SET received = $2::bigint + $3::bigint, parts = parts + 1
    WHERE id = $1 AND NOT finished AND $2 <= received AND received < $2 + $3 RETURNING id, received
  )
  INSERT INTO upload_part (upload_id, until, size, sha256, key) SELECT id, received, $3, $4, $5 FROM grown RETURNING 1
