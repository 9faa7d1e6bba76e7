SELECT bp_id AS "bpId" FROM mailbox m WHERE bp_id = ANY ($1)
      AND NOT EXISTS (SELECT FROM mailbox WHERE id = m.id FOR NO KEY UPDATE SKIP LOCKED)
