# The three services on production parts, on one machine. See .env.example for what it needs.
name: waypost

x-service: &service
  pull_policy: build # These images are in no public registry, so their names must never be pulled.
  read_only: true
  cap_drop: [ALL]
  security_opt: ['no-new-privileges:true']
  restart: unless-stopped
  stop_grace_period: 35s
  depends_on:
    postgres: { condition: service_healthy }
  healthcheck:
    test: [CMD, node, -e, "fetch('http://127.0.0.1:8080/health/ready').then(({ ok }) => process.exit(ok ? 0 : 1))"]
    interval: 10s

x-bearer-and-kafka: &bearer-and-kafka
  SVC_SECURITY_OAUTH2_RESOURCESERVER_SYSTEM_NAME: ${SYSTEM_NAME:?}
  SVC_SECURITY_OAUTH2_RESOURCESERVER_AUTHORIZATION_SERVER_ISSUER: ${OWN_ISSUER:?}
  SVC_KAFKA_BOOTSTRAP_SERVERS: kafka:9092

services:
  message-exchange:
    <<: *service
    image: waypost/message-exchange:1.0.0
    build: { context: .., dockerfile: docker/message-exchange.Dockerfile }
    ports: ['127.0.0.1:8080:8080']
    environment:
      <<: *bearer-and-kafka
      SVC_DATASOURCE_URL: postgres://waypost:${POSTGRES_PASSWORD:?}@postgres/message_exchange
      SVC_SECURITY_OAUTH2_RESOURCESERVER_B2B_GATEWAY_ISSUER: ${GATEWAY_ISSUER:?}
      SVC_MESSAGEEXCHANGE_STORAGE_S3_BUCKET: messages
      SVC_MESSAGEEXCHANGE_STORAGE_S3_ENDPOINT: http://minio:9000
      SVC_MESSAGEEXCHANGE_STORAGE_S3_ACCESS_KEY_ID: waypost
      SVC_MESSAGEEXCHANGE_STORAGE_S3_SECRET_ACCESS_KEY: ${MINIO_PASSWORD:?}
      SVC_MESSAGEEXCHANGE_MALWARESCAN_ENABLED: 'true'
      SVC_MESSAGEEXCHANGE_MALWARESCAN_CLAMD_HOST: clamd

  contract-service:
    <<: *service
    image: waypost/contract-service:1.0.0
    build: { context: .., dockerfile: docker/contract-service.Dockerfile }
    ports: ['127.0.0.1:8081:8080']
    volumes: ['mirrors:/data']
    environment:
      SVC_DATASOURCE_URL: postgres://waypost:${POSTGRES_PASSWORD:?}@postgres/contract_service
      SVC_MESSAGECONTRACT_USERS_READ_USERS: '[{"username": "reader", "password": "${CONTRACT_READER_PASSWORD:?}"}]'
      SVC_MESSAGECONTRACT_USERS_WRITE_USERS: '[{"username": "writer", "password": "${CONTRACT_WRITER_PASSWORD:?}"}]'
      SVC_MESSAGECONTRACT_REGISTRY_ALLOWED_URLS: ${ALLOWED_REGISTRY_URLS:?}

  search-item-host:
    <<: *service
    image: waypost/search-item-host:1.0.0
    build: { context: .., dockerfile: docker/search-item-host.Dockerfile }
    ports: ['127.0.0.1:8082:8080']
    environment:
      <<: *bearer-and-kafka
      SVC_DATASOURCE_URL: postgres://waypost:${POSTGRES_PASSWORD:?}@postgres/search_item_host
      SVC_SEARCHITEM_OPENSEARCH_URL: http://opensearch:9200
      SVC_SEARCHITEM_INDEX_TYPES: '[{"origin-type": "Order", "major-version": 1, "minor-version": 0, "fields": {"customer_name": "customer.name"}}]'

  postgres:
    image: postgres:17.12
    environment:
      POSTGRES_USER: waypost
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: ['postgres:/var/lib/postgresql/data', './databases.sql:/docker-entrypoint-initdb.d/databases.sql:ro']
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=waypost]
      interval: 3s
      retries: 20

  kafka:
    image: apache/kafka:4.3.2
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    volumes: ['kafka:/var/lib/kafka/data']

  minio:
    # Silo is a maintained fork of MinIO, with the same variables and the same format on disk.
    image: pgsty/silo:RELEASE.2026-10-26T00-00-00Z
    # A folder at the top of its data is a bucket.
    entrypoint: [sh, -c, 'mkdir -p /data/messages && exec silo server /data']
    environment:
      MINIO_ROOT_USER: waypost
      MINIO_ROOT_PASSWORD: ${MINIO_PASSWORD:?}
    volumes: ['minio:/data']

  clamd:
    # ClamAV deletes the tags of old patch releases, so this names its long-term feature release.
    image: clamav/clamav:1.4
    volumes: ['signatures:/var/lib/clamav', './clamd.conf:/etc/clamav/clamd.conf:ro']

  opensearch:
    image: opensearchproject/opensearch:3.5.0
    # It asks for no password, so it is open to this machine only.
    ports: ['127.0.0.1:9200:9200']
    environment:
      discovery.type: single-node
      DISABLE_SECURITY_PLUGIN: 'true'
      DISABLE_INSTALL_DEMO_CONFIG: 'true'
      OPENSEARCH_JAVA_OPTS: -Xms512m -Xmx512m
    volumes: ['opensearch:/usr/share/opensearch/data']

volumes: { opensearch: {}, postgres: {}, kafka: {}, minio: {}, signatures: {}, mirrors: {} }
