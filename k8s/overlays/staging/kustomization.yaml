apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: waypost-staging
resources:
  - namespace.yaml
  - ../../base/message-exchange
  - ../../base/contract-service
  - ../../base/search-item-host
images:
  - { name: waypost/message-exchange, newName: images.example.org/waypost/message-exchange, newTag: 1.0.0 }
  - { name: waypost/contract-service, newName: images.example.org/waypost/contract-service, newTag: 1.0.0 }
  - { name: waypost/search-item-host, newName: images.example.org/waypost/search-item-host, newTag: 1.0.0 }
configMapGenerator:
  - { name: message-exchange, behavior: replace, files: [settings.yaml=message-exchange.yaml] }
  - { name: search-item-host, behavior: replace, files: [settings.yaml=search-item-host.yaml] }
patches:
  - target: { kind: HorizontalPodAutoscaler }
    patch: |
      - { op: replace, path: /spec/minReplicas, value: 1 }
      - { op: replace, path: /spec/maxReplicas, value: 2 }
  - target: { kind: Ingress }
    patch: |
      - { op: replace, path: /spec/rules/0/host, value: partners.staging.example.org }
      - { op: replace, path: /spec/tls/0/hosts/0, value: partners.staging.example.org }
