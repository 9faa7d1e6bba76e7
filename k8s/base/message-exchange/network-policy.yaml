# Only pods in a namespace with one of these labels get in.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: message-exchange
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: message-exchange }
  policyTypes: [Ingress]
  ingress:
    - ports: [{ port: http }]
      from:
        - namespaceSelector:
            matchLabels: { waypost/partner-gateway: 'true' }
        - namespaceSelector:
            matchLabels: { waypost/internal-application: 'true' }
        - namespaceSelector:
            matchLabels: { waypost/monitoring: 'true' }
