svc:
  security.oauth2.resourceserver:
    system-name: example
    authorization-server: { issuer: 'https://login.staging.example.org/internal', audience: message-exchange }
    b2b-gateway: { issuer: 'https://login.staging.example.org/partners', audience: message-exchange }
  kafka.bootstrap-servers: ['kafka.kafka-staging.svc:9092']
  messageexchange:
    retention: 3d
    storage.s3: { bucket: waypost-staging-messages, endpoint: 'https://s3.example.org' }
    malwarescan: { enabled: true, clamd.host: clamd.clamav.svc }
    limits.max-uploads-per-partner: 64
