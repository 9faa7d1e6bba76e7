svc:
  messagecontract:
    registry.allowed-urls: ['https://git.example.org/message-types/']
