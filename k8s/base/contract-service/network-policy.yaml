# Only pods in a namespace with one of these labels get in.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: contract-service
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: contract-service }
  policyTypes: [Ingress]
  ingress:
    - ports: [{ port: http }]
      from:
        - namespaceSelector:
            matchLabels: { waypost/update-runner: 'true' }
        - namespaceSelector:
            matchLabels: { waypost/pipeline: 'true' }
        - namespaceSelector:
            matchLabels: { waypost/monitoring: 'true' }
