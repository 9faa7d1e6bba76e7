svc:
  security.oauth2.resourceserver:
    system-name: example
    authorization-server: { issuer: 'https://login.example.org/internal', audience: message-exchange }
    b2b-gateway: { issuer: 'https://login.example.org/partners', audience: message-exchange }
  kafka.bootstrap-servers: ['kafka.kafka.svc:9092']
  messageexchange:
    # The pods have no volume, so large payloads need the bucket.
    storage.s3: { bucket: waypost-messages, endpoint: 'https://s3.example.org' }
    malwarescan: { enabled: true, clamd.host: clamd.clamav.svc }
    # An upload to S3 holds 5 MiB, so this keeps one partner within a third of the pod's memory.
    limits.max-uploads-per-partner: 64
