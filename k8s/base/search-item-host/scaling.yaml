apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: search-item-host
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: search-item-host }
  minReplicas: 2
  maxReplicas: 6
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: { type: Utilization, averageUtilization: 70 }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: search-item-host
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: { app.kubernetes.io/name: search-item-host }
