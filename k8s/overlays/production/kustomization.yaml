apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: waypost
resources:
  - namespace.yaml
  - ../../base/message-exchange
  - ../../base/contract-service
  - ../../base/search-item-host
images:
  - { name: waypost/message-exchange, newName: images.example.org/waypost/message-exchange, newTag: 1.0.0 }
  - { name: waypost/contract-service, newName: images.example.org/waypost/contract-service, newTag: 1.0.0 }
  - { name: waypost/search-item-host, newName: images.example.org/waypost/search-item-host, newTag: 1.0.0 }
patches:
  - target: { kind: HorizontalPodAutoscaler, name: message-exchange }
    patch: |
      - { op: replace, path: /spec/minReplicas, value: 3 }
  - path: kafka-access.yaml
    target: { kind: Deployment, name: message-exchange|search-item-host }
