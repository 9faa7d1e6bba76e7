SELECT pg_notify('arrival', mailbox) FROM json_array_elements_text($1) AS mailbox
