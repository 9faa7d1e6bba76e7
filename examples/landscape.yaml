# What `npm start` and the demo upload to the contract service. The types are those in registry/.
- appName: shop
  appVersion: 4.2.0
  environments: [PROD]
  contracts:
    - { role: PRODUCER, topic: orders, messageType: OrderPlacedEvent, messageTypeVersion: 1.0.0 }
    - { role: PRODUCER, topic: stock-requests, messageType: ReserveStockCommand, messageTypeVersion: 1.0.0 }
- appName: shop
  appVersion: 4.3.0
  environments: [TEST]
  contracts:
    - { role: PRODUCER, topic: orders, messageType: OrderPlacedEvent, messageTypeVersion: 1.1.0 }
    - { role: PRODUCER, topic: stock-requests, messageType: ReserveStockCommand, messageTypeVersion: 2.0.0 }
- appName: billing
  appVersion: 2.7.1
  environments: [PROD, TEST]
  contracts:
    - { role: CONSUMER, topic: orders, messageType: OrderPlacedEvent, messageTypeVersion: 1.0.0 }
    - { role: PRODUCER, topic: invoices, messageType: InvoiceIssuedEvent, messageTypeVersion: 1.0.0 }
# It went to PROD before the shop did, and cannot read the shop's stock requests there. Nobody reads its parcels.
- appName: warehouse
  appVersion: 1.9.0
  environments: [PROD, TEST]
  contracts:
    - { role: CONSUMER, topic: orders, messageType: OrderPlacedEvent, messageTypeVersion: 1.1.0 }
    - { role: CONSUMER, topic: stock-requests, messageType: ReserveStockCommand, messageTypeVersion: 2.0.0 }
    - { role: PRODUCER, topic: parcels, messageType: ParcelShippedEvent, messageTypeVersion: 1.0.0 }
- appName: ledger
  appVersion: 3.0.2
  environments: [PROD, TEST]
  contracts:
    - { role: CONSUMER, topic: invoices, messageType: InvoiceIssuedEvent, messageTypeVersion: 1.0.0 }
