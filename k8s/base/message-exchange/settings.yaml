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
    # About 24 uploads to S3 fit in a partner's share of the memory. This limits how many more may wait.
    limits.max-uploads-per-partner: 64
