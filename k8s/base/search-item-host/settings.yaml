svc:
  security.oauth2.resourceserver:
    system-name: example
    authorization-server: { issuer: 'https://login.example.org/internal', audience: search-item-host }
  kafka.bootstrap-servers: ['kafka.kafka.svc:9092']
  searchitem.index-types:
    - { origin-type: Order, major-version: 1, minor-version: 0, fields: { customer_name: customer.name } }
