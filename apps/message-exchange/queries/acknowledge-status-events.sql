UPDATE relay SET position = greatest(position, $1)
  WHERE event = 'status' AND EXISTS (SELECT FROM status_change WHERE position = $1 AND event_id = $2)
