# Lets Prometheus in from its usual namespaces. For another namespace, label that one waypost/monitoring=true.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: waypost-prometheus
  labels: { app.kubernetes.io/part-of: waypost }
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/part-of: waypost }
  policyTypes: [Ingress]
  ingress:
    - ports: [{ port: http }]
      from:
        - namespaceSelector:
            matchLabels: { kubernetes.io/metadata.name: monitoring }
          podSelector:
            matchLabels: { app.kubernetes.io/name: prometheus }
        - namespaceSelector:
            matchLabels: { kubernetes.io/metadata.name: openshift-user-workload-monitoring }
          podSelector:
            matchLabels: { app.kubernetes.io/name: prometheus }
