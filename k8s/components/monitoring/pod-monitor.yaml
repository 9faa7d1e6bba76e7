apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: waypost
  labels: { app.kubernetes.io/part-of: waypost }
spec:
  selector:
    matchLabels: { app.kubernetes.io/part-of: waypost }
  # The alerts and the dashboard expect each service as a job of its own name.
  jobLabel: app.kubernetes.io/name
  podMetricsEndpoints:
    - { port: http, path: /metrics, interval: 30s }
