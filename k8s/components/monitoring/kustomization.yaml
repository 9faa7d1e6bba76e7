# For a cluster with the Prometheus Operator. Add it to an overlay, and not to one service's base.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources: [pod-monitor.yaml, alerts.yaml, network-policy.yaml]
configMapGenerator:
  - name: waypost-dashboard
    files: [waypost.json=dashboard.json]
    options:
      disableNameSuffixHash: true
      # Grafana's sidecar loads the ConfigMaps that have this label.
      labels: { grafana_dashboard: '1', app.kubernetes.io/part-of: waypost }
