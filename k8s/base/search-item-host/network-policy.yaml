# Only pods in a namespace with one of these labels get in.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: search-item-host
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: search-item-host }
  policyTypes: [Ingress]
  ingress:
    - ports: [{ port: http }]
      from:
        - namespaceSelector:
            matchLabels: { waypost/index-writer: 'true' }
        - namespaceSelector:
            matchLabels: { waypost/internal-application: 'true' }
        - namespaceSelector:
            matchLabels: { waypost/monitoring: 'true' }
